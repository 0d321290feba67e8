#pragma once

#include <set>
#include <string>

#include "impact/adjustment.hpp"
#include "impact/installed_files.hpp"

namespace cairn {

using PackageNames = std::set<std::string>;

/// Those that the package's build sees before the change and not after it.
PackageNames leaving_build(const PlanChange& plans, const std::string& package);
/// Likewise, those that it needs to run.
PackageNames leaving_run(const PlanChange& plans, const std::string& package);

/// What an installed package no longer offers once its version or variants are different.
class LostFiles {
 public:
  /// Compares with an installed build that is different in that way. Failing that, it goes by the proofs that must then
  /// not hold, and by the plug-ins that need a package that leaves.
  LostFiles(const PlanChange& plans, const std::string& package, InstalledFiles& files);

  bool measured() const { return !successor_.empty(); }
  bool loses_file(const fs::path& file) const { return lost_files_.contains(file); }
  /// For a symbol that `library` defines now.
  bool loses_symbol(const fs::path& library, const std::string& symbol) const;

 private:
  void compare_files(const fs::path& prefix);
  void follow_proofs(const Node& node, const fs::path& prefix);

  InstalledFiles& files_;
  fs::path successor_;
  std::set<fs::path> lost_files_;
  std::set<std::pair<fs::path, std::string>> lost_symbols_;
};

}  // namespace cairn
