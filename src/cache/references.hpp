#pragma once

#include <set>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace cairn {

/// A prefix that a package's files name by its absolute path.
struct PrefixReference {
  std::string package;
  std::string path;
  Strings compiled_into;  ///< The binary files that use it, and in which it therefore cannot grow.
};

/// All that ties an installed package to its place. File names are relative to its prefix.
struct References {
  std::vector<PrefixReference> absolute;
  Strings files;                     ///< The files and links that hold one of those.
  std::set<std::string> neighbours;  ///< The packages that it reaches by relative run paths and links.
};

/// Searches the package at `prefix` for `prefixes`, which hold its own and leave out externals.
References find_references(const fs::path& prefix, const Prefixes& prefixes);

}  // namespace cairn
