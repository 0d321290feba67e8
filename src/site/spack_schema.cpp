#include "site/spack_schema.hpp"

#include <algorithm>
#include <initializer_list>

namespace cairn {
namespace {

/// One depth of Spack's files, and the keys that it takes.
struct SpackLevel {
  std::string_view where;
  std::string_view keys;

  bool takes(const std::string& key) const { return contains(fmt::format(" {} ", keys), " " + key + " "); }
};

constexpr SpackLevel spack_file{"at the top of the file", "packages compilers toolchains include"};
/// Sections that say how Spack itself works.
constexpr SpackLevel spack_own_sections{
    "",
    "specs definitions view concretizer concretization config modules mirrors repos upstreams develop ci gitlab-ci "
    "cdash container bootstrap env_vars include_concrete"};
constexpr SpackLevel spack_package{
    "under a package's name",
    "externals buildable require prefer conflict version variants compiler target providers permissions "
    "package_attributes paths modules"};
constexpr SpackLevel spack_external{"in an entry of 'externals:'",
                                    "spec prefix modules extra_attributes id dependencies"};
constexpr SpackLevel spack_compiler_entry{"in an entry of 'compilers:'", "compiler"};
constexpr SpackLevel spack_compiler{
    "under '- compiler:'",
    "spec paths flags operating_system target modules environment extra_rpaths implicit_rpaths alias"};
constexpr SpackLevel spack_paths{"under 'paths:'", "cc cxx f77 fc"};
constexpr SpackLevel spack_flags{"under 'flags:'", "cflags cxxflags fflags cppflags ldflags ldlibs"};

using SpackLevels = std::initializer_list<SpackLevel>;

void refuse_if_misplaced(const YamlValue& entry, std::string_view found_where, SpackLevels homes) {
  for (const SpackLevel& home : homes) {
    if (!home.takes(entry.key)) continue;
    throw malformed("'{}' is {}, but belongs {}", entry.key, found_where, home.where)
        .at(entry.place)
        .with_hint("check this line's indentation");
  }
}

bool looks_like_package(const YamlValue& entry) {
  return entry.shape == YamlValue::Shape::mapping &&
         std::ranges::any_of(entry.children, [](const YamlValue& child) { return spack_package.takes(child.key); });
}

void check_spack_level(const YamlValue& mapping, const SpackLevel& level) {
  for (const YamlValue& entry : mapping.entries()) {
    if (level.takes(entry.key) || (&level == &spack_file && spack_own_sections.takes(entry.key))) continue;
    refuse_if_misplaced(entry, level.where,
                        {spack_file, spack_external, spack_package, spack_compiler, spack_paths, spack_flags});
    const std::string nearest = suggestion(entry.key, split(level.keys, " "));
    if (nearest.empty() && looks_like_package(entry)) {
      throw malformed("the package '{}' is {}, but belongs directly under 'packages:'", entry.key, level.where)
          .at(entry.place)
          .with_hint("check this line's indentation");
    }
    throw malformed("unknown key '{}' {}", entry.key, level.where)
        .at(entry.place)
        .with_hint(nearest.empty() ? "the keys are " + join(split(level.keys, " "), ", ") : nearest);
  }
}

void check_spack_package(const YamlValue& package) {
  // Spack has a package called `modules`.
  if (!looks_like_package(package)) {
    refuse_if_misplaced(package, "among the packages' names", {spack_file, spack_external, spack_package});
  }
  check_spack_level(package, spack_package);
  // Up to Spack 0.15, this key held a mapping from specs to modules.
  if (const YamlValue* modules = package.find("modules"); modules && modules->shape != YamlValue::Shape::mapping) {
    refuse_if_misplaced(*modules, spack_package.where, {spack_external});
  }
}

void check_spack_compiler(const YamlValue& entry) {
  for (const YamlValue& key : entry.entries()) refuse_if_misplaced(key, "beside 'compiler:'", {spack_compiler});
  check_spack_level(entry, spack_compiler_entry);
  const YamlValue& compiler = entry.at("compiler");
  check_spack_level(compiler, spack_compiler);
  if (const YamlValue* paths = compiler.find("paths")) check_spack_level(*paths, spack_paths);
  if (const YamlValue* flags = compiler.find("flags")) check_spack_level(*flags, spack_flags);
}

}  // namespace

void check_spack_external(const YamlValue& external) {
  check_spack_level(external, spack_external);
  const YamlValue* attributes = external.find("extra_attributes");
  if (attributes && attributes->find("prefix") && !external.find("prefix")) {
    refuse_if_misplaced(attributes->at("prefix"), "under 'extra_attributes:'", {spack_external});
  }
}

void check_spack_keys(const YamlValue& document) {
  check_spack_level(document, spack_file);
  if (const YamlValue* packages = document.find("packages"))
    std::ranges::for_each(packages->entries(), check_spack_package);
  if (const YamlValue* compilers = document.find("compilers"))
    std::ranges::for_each(compilers->items(), check_spack_compiler);
}

}  // namespace cairn
