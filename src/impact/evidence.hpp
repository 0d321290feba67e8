#pragma once

#include <map>
#include <string>

#include "impact/impact.hpp"
#include "impact/lost_files.hpp"

// What an installed package shows of its use of a dependency.

namespace cairn {

/// Says what leaves the item's build environment and, from its kept logs and its headers, whether it used any of that.
void add_build_evidence(ImpactItem& item, const PlanChange& plans, const InstalledFiles& files);

/// By package, for those whose version or variants change.
using LossesByPackage = std::map<std::string, LostFiles>;

/// What a package's programs and libraries were seen to use.
struct BinaryUse {
  bool open_ended = true;  ///< It has none or they call dlopen, so that it may use any of its dependencies.
  PackageNames loaded;

  bool may_use(const std::string& package) const { return open_ended || loaded.contains(package); }
};

/// Adds the link-time and run-time evidence in the item's installed files, and worsens the verdict if one of them
/// needs a library or symbol that goes.
BinaryUse add_binary_evidence(ImpactItem& item, const PlanChange& plans, const LossesByPackage& losses,
                              InstalledFiles& files);

}  // namespace cairn
