#pragma once

#include <map>
#include <string>
#include <vector>

#include "binary/exports.hpp"
#include "binary/loader.hpp"
#include "store/store.hpp"

namespace cairn {

/// A program or library of an installed package.
struct InstalledBinary {
  fs::path file;
  std::string name;  ///< Relative to the prefix.
  /// A library in a directory of its own, such as lib/ucx. Its package works without it.
  bool plug_in = false;
  std::vector<LoadStep> steps;
};

/// Reads the installed packages of a plan, each file once.
class InstalledFiles {
 public:
  InstalledFiles(const Plan& plan, const Store& store);

  /// Empty unless the package is in the store.
  fs::path prefix_of(const std::string& package) const;
  /// The prefix of another build of the package that has the version and variants of `wanted`; empty if none has.
  fs::path prefix_like(const Node& wanted) const;
  /// The package that a path without links belongs to; empty for none.
  std::string owner_of(const fs::path& file) const;

  const std::vector<InstalledBinary>& binaries_in(const fs::path& prefix);
  const Exports& exports_of(const fs::path& file) { return exports_.try_emplace(file, file).first->second; }

 private:
  const Store& store_;
  Prefixes installed_;
  Prefixes external_;
  Loader loader_;
  std::map<fs::path, std::vector<InstalledBinary>> binaries_;
  std::map<fs::path, Exports> exports_;
};

}  // namespace cairn
