#include <cctype>

#include "base/text.hpp"
#include "spec/settings.hpp"
#include "spec/spec.hpp"
#include "spec/spec_cursor.hpp"

namespace cairn {
namespace {

constexpr size_t commit_id_length = 40;

bool is_version_character(char c) { return is_name_character(c) || c == '.'; }

std::string take_version(SpecCursor& cursor) {
  if (!cursor.at_name()) return "";
  const SpecCursor start = cursor;
  std::string text(cursor.take_while(is_version_character));
  const bool is_commit =
      text.size() == commit_id_length && text.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (text.starts_with("git.") || is_commit || cursor.at("=")) {
    throw start.unsupported("git versions",
                            "give the commit a version in a recipe of your own, or a checkout to --source");
  }
  return text;
}

/// One of `1.2`, `=1.2` and `1.2:1.4`.
VersionSet take_version_range(SpecCursor& cursor) {
  cursor.skip_blanks();
  const SpecCursor start = cursor;
  const bool exact = cursor.accept("=");
  std::string text = take_version(cursor);
  if (!exact && cursor.accept(":")) text += ":" + take_version(cursor);
  if (text.empty()) throw cursor.point(malformed("expected a version"));
  if (exact) text.insert(0, "=");
  try {
    return VersionSet::parse(text);
  } catch (const Error& error) {
    throw start.point(error);
  }
}

/// Reads what follows `@`.
VersionSet take_versions(SpecCursor& cursor) {
  VersionSet versions = take_version_range(cursor);
  for (cursor.skip_blanks(); cursor.accept(","); cursor.skip_blanks()) {
    versions = VersionSet::parse(versions.str() + "," + take_version_range(cursor).str());
  }
  return versions;
}

/// Reads `c,cxx=` or `[virtuals=c,cxx]`, which may follow `%` and `^`, and gives the names.
Strings take_virtuals(SpecCursor& cursor) {
  const auto is_list_character = [](char c) { return is_name_character(c) || c == ','; };
  cursor.skip_blanks();
  if (!cursor.accept("[")) {
    SpecCursor ahead = cursor;
    const std::string_view names = ahead.take_while(is_list_character);
    if (names.empty() || !ahead.accept("=")) return {};
    cursor = ahead;
    return split(lower(names), ",");
  }
  Strings virtuals;
  for (cursor.skip_blanks(); !cursor.accept("]"); cursor.skip_blanks()) {
    const SpecCursor start = cursor;
    const std::string attribute = cursor.take_name("an edge attribute or ']'");
    if (!cursor.accept("=")) throw cursor.point(malformed("expected '='"));
    if (attribute != "virtuals") {
      throw start.unsupported(fmt::format("edge attribute [{}=]", attribute), "only [virtuals=] is understood");
    }
    virtuals = split(lower(cursor.take_while(is_list_character)), ",");
  }
  return virtuals;
}

void read_compiler(SpecCursor& cursor, PackageSpec& package, const SpecCursor& start) {
  // Dependencies inherit the compiler in any case, which is all that `%%` asks for.
  cursor.accept("%");
  for (const std::string& language : take_virtuals(cursor)) {
    if (language == "c" || language == "cxx" || language == "fortran") continue;
    throw start.unsupported(fmt::format("direct dependencies (%{}=)", language), "write '^' in place of '%'");
  }
  CompilerSpec compiler{compiler_named(cursor.take_name("a compiler's name")), {}};
  cursor.skip_blanks();
  if (cursor.accept("@")) compiler.versions = take_versions(cursor);

  if (const auto& earlier = package.compiler) {
    if (compiler.versions.is_any()) compiler.versions = earlier->versions;
    if (earlier->name != compiler.name || (!earlier->versions.is_any() && earlier->versions != compiler.versions)) {
      throw start.unsupported("several compilers or direct dependencies for one package",
                              "declare one compiler with the cc, cxx and fc that you want; name dependencies with '^'");
    }
  }
  package.compiler = compiler;
}

void read_hash(SpecCursor& cursor, PackageSpec& package, const SpecCursor& start) {
  package.hash = lower(cursor.take_while([](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }));
  if (package.hash.empty()) throw cursor.point(malformed("expected a hash"));
  if (cursor.at(".")) throw start.point(malformed("'/' introduces a hash").with_hint("a version follows '@'"));
}

/// Reads one thing that is said of a package, if one comes next.
bool read_attribute(SpecCursor& cursor, PackageSpec& package) {
  cursor.skip_blanks();
  const SpecCursor start = cursor;
  if (cursor.accept("@")) {
    if (!package.versions.is_any()) {
      throw start.point(malformed("the version is given twice").with_hint("join alternatives with commas: @1.2,1.4"));
    }
    package.versions = take_versions(cursor);
  } else if (cursor.accept("%")) {
    read_compiler(cursor, package, start);
  } else if (package.hash.empty() && cursor.accept("/")) {
    read_hash(cursor, package, start);
  } else {
    return read_switch(cursor, package) || read_setting(cursor, package);
  }
  return true;
}

void refuse_spec_file(const SpecCursor& start) {
  SpecCursor ahead = start;
  const std::string_view word = ahead.take_while([](char c) { return is_version_character(c) || c == '/'; });
  if (word.ends_with(".json") || word.ends_with(".yaml")) {
    throw start.unsupported("spec files", "write the spec itself, or use a stack file or lock file of cairn's");
  }
}

std::string take_package_name(SpecCursor& cursor) {
  const SpecCursor start = cursor;
  std::string name = cursor.take_name("a package's name");
  SpecCursor ahead = cursor;
  if (!ahead.accept(".") || !ahead.at_name()) return name;
  if (std::isdigit(static_cast<unsigned char>(ahead.rest().front()))) {
    throw cursor.unexpected().with_hint("a version follows '@', as in ucx@1.13");
  }
  throw start.unsupported("namespaces", "give the package's name alone; --repo chooses whose recipe comes first");
}

PackageSpec take_package(SpecCursor& cursor, bool needs_identity) {
  cursor.skip_blanks();
  refuse_spec_file(cursor);
  PackageSpec package;
  if (needs_identity ? !cursor.at("/") : !read_setting(cursor, package) && cursor.at_name()) {
    package.name = take_package_name(cursor);
  }
  while (read_attribute(cursor, package)) {
  }
  return package;
}

/// Stops at the end of the text or at the start of the next spec.
Spec take_spec(SpecCursor& cursor, const Place& place) {
  Spec spec{take_package(cursor, false), {}, place};
  while (cursor.accept("^")) {
    // A provider that is named is the one that serves its virtual packages.
    take_virtuals(cursor);
    spec.dependencies.push_back(take_package(cursor, true));
  }
  if (cursor.at("=")) throw cursor.unexpected().with_hint("write NAME=VALUE without spaces");
  if (!cursor.at_end() && !cursor.at_name() && !cursor.at("/")) throw cursor.unexpected();
  return spec;
}

}  // namespace

std::vector<Spec> parse_specs(std::string_view text, const Place& place) try {
  SpecCursor cursor(text);
  cursor.skip_blanks();
  if (cursor.at_end()) throw malformed("expected a spec").with_hint("name a package, as in ucx@1.13+rocm");
  std::vector<Spec> specs;
  while (!cursor.at_end()) specs.push_back(take_spec(cursor, place));
  return specs;
} catch (const Error& error) {
  throw error.at(place);
}

Spec parse_spec(std::string_view text, const Place& place) try {
  SpecCursor cursor(text);
  Spec spec = take_spec(cursor, place);
  if (!cursor.at_end()) {
    throw cursor.point(malformed("expected one spec, but a second starts here")
                           .with_hint("a dependency starts with '^', and a variant with '+' or '~'"));
  }
  return spec;
} catch (const Error& error) {
  throw error.at(place);
}

}  // namespace cairn
