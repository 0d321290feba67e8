#include "site/declared_environment.hpp"

#include <algorithm>

namespace cairn {

bool is_search_path(const std::string& variable) {
  // ROCM_PATH and its kin name one directory.
  return any_glob_matches(
      {"PATH", "CPATH", "*LIBRARY_PATH", "*INCLUDE_PATH", "*CONFIG_PATH", "*PREFIX_PATH", "LD_RUN_PATH", "ACLOCAL_PATH",
       "CMAKE_MODULE_PATH", "PYTHONPATH", "PERL5LIB", "NLSPATH", "XDG_DATA_DIRS"},
      variable);
}

void add_variables(Environment& environment, const Environment& more) {
  for (const auto& [name, value] : more) {
    const auto [variable, is_new] = environment.emplace(name, value);
    if (is_new || !is_search_path(name)) continue;
    Strings entries = split(variable->second, ":");
    for (const std::string& entry : split(value, ":")) {
      if (std::ranges::count(entries, entry) == 0) entries.push_back(entry);
    }
    variable->second = join(entries, ":");
  }
}

Environment with_declared(Environment declared, const Environment& base) {
  add_variables(declared, base);
  return declared;
}

Paths paths_named_in(const Environment& environment) {
  Strings entries = split(value_of(environment, "PATH"), ":");
  for (const auto& variable : environment) append(entries, split(variable.second, ":"));
  Paths paths;
  for (const std::string& entry : entries) {
    const fs::path path = (fs::path(entry) / "").lexically_normal().parent_path();
    if (entry.starts_with('/') && std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  return paths;
}

fs::path prefix_holding(fs::path directory) {
  while (any_glob_matches({"bin", "sbin", "lib", "lib64", "include", "share", "pkgconfig"}, directory.filename())) {
    directory = directory.parent_path();
  }
  return directory;
}

}  // namespace cairn
