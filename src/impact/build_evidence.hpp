#pragma once

#include "impact/impact.hpp"
#include "impact/shrinkage.hpp"

namespace cairn {

/// Says what leaves the item's build environment and, from its kept logs and its headers, whether it used any of that.
void add_build_evidence(ImpactItem& item, const Outlook& outlook, const InstalledFiles& files);

}  // namespace cairn
