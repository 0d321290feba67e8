#pragma once

#include <map>
#include <string>

#include "impact/impact.hpp"
#include "impact/shrinkage.hpp"

namespace cairn {

/// By package, for those whose version or variants change.
using Shrinkages = std::map<std::string, Shrinkage>;

/// What a package's programs and libraries were seen to use.
struct BinaryUse {
  bool open_ended = true;  ///< It has none or they call dlopen, so that it may use any of its dependencies.
  PackageNames loaded;

  bool may_use(const std::string& package) const { return open_ended || loaded.contains(package); }
};

/// Adds the link-time and run-time evidence in the item's installed files, and worsens the verdict if one of them
/// needs a library or symbol that goes.
BinaryUse add_binary_evidence(ImpactItem& item, const Outlook& outlook, const Shrinkages& shrinkages,
                              InstalledFiles& files);

}  // namespace cairn
