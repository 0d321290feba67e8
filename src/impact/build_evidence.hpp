#pragma once

#include "impact/impact.hpp"
#include "impact/lost_files.hpp"

namespace cairn {

/// Says what leaves the item's build environment and, from its kept logs and its headers, whether it used any of that.
void add_build_evidence(ImpactItem& item, const PlanChange& plans, const InstalledFiles& files);

}  // namespace cairn
