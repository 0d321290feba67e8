#include "site/spack_config.hpp"

#include <algorithm>

#include "recipe/credentials.hpp"
#include "site/declarations.hpp"
#include "site/spack_file.hpp"
#include "site/spack_schema.hpp"

namespace cairn {
namespace {

/// `within` are the files whose includes have led here.
void read_spack_text(std::string_view text, const fs::path& path, Site& site, Paths within);

/// The files that an entry of `include:` stands for.
Paths included_files(const YamlValue& entry, const SpackFile& file) {
  const bool is_plain = entry.shape != YamlValue::Shape::mapping;
  if (!is_plain && (entry.find("when") || entry.find("git"))) {
    throw failure("cairn cannot follow an include that {}",
                  entry.find("git") ? "is in a git repository" : "has a condition in Python")
        .with_hint("give the files that apply here to --config, in place of this one");
  }
  const YamlValue& location = is_plain ? entry : entry.at("path");
  if (contains(location.string(), "://")) {
    throw failure("cairn fetches no configuration, and this file includes {}", redact_urls(location.string()))
        .with_hint("download it, and include the copy");
  }
  const fs::path path = file.path(&location);
  std::error_code unreachable;
  if (fs::is_directory(path, unreachable)) return spack_files_in(path);
  if (fs::exists(path, unreachable)) return {path};
  if (!is_plain && entry.find("optional") && entry.at("optional").boolean()) return {};
  throw failure("the included {} does not exist", path.string())
      .with_hint("set the variables in its path, or mark it with 'optional: true'");
}

/// Spack gives an earlier include precedence over a later one.
void read_includes(const YamlValue& document, const SpackFile& file, const Paths& within) {
  std::vector<YamlValue> entries = document.items_at("include");
  std::ranges::reverse(entries);
  for (const YamlValue& entry : entries) {
    Paths paths;
    try {
      paths = included_files(entry, file);
    } catch (const Error& error) {
      file.site.packages["all"].refusals.push_back(error.at(entry.place));
    }
    for (const fs::path& path : paths) {
      if (std::ranges::count(within, fs::weakly_canonical(path)) > 0) continue;
      file.site.config_files.push_back(path);
      read_spack_text(read_file(path), path, file.site, within);
    }
  }
}

void read_section(const YamlValue& section, SpackFile& file) {
  Site& site = file.site;
  if (section.key == "packages") {
    if (section.overrides) site.packages.clear();
    for (const YamlValue& package : section.entries()) read_spack_package(package, file);
  } else if (section.key == "compilers") {
    if (section.overrides) site.compilers.clear();
    for (const YamlValue& entry : section.items()) read_spack_compiler(entry.at("compiler"), file);
  } else if (section.key == "toolchains") {
    for (const YamlValue& entry : section.entries()) read_spack_toolchain(entry, file);
  } else if (section.key != "include" && section.key != "specs" && section.key != "definitions") {
    file.ignore(section.place, fmt::format("the section '{}'", section.key));
  }
}

void read_spack_text(std::string_view text, const fs::path& path, Site& site, Paths within) {
  const YamlValue whole = YamlValue::parse(text, path);
  const bool is_environment = whole.entries().size() == 1 && whole.entries().front().key == "spack";
  const YamlValue& document = is_environment ? whole.entries().front() : whole;
  check_spack_keys(document);

  SpackFile file{site, path.parent_path()};
  std::error_code is_pipe;
  within.push_back(fs::weakly_canonical(path, is_pipe));
  read_includes(document, file, within);
  for (const YamlValue& section : document.entries()) read_section(section, file);
  prepend(site.compilers, file.compilers);
}

}  // namespace

bool is_spack_file(const fs::path& file) {
  return any_glob_matches({".yaml", ".yml"}, lower(file.extension().string()));
}

Paths spack_files_in(const fs::path& scope) {
  Paths files;
  for (const char* directory : {"", "cray/", "linux/"}) {
    for (const char* name : {"include.yaml", "compilers.yaml", "packages.yaml", "toolchains.yaml", "spack.yaml"}) {
      if (const fs::path file = scope / (std::string(directory) + name); fs::exists(file)) files.push_back(file);
    }
  }
  return files;
}

void apply_spack_config(std::string_view text, const fs::path& file, Site& site) {
  read_spack_text(text, file, site, {});
}

}  // namespace cairn
