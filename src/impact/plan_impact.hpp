#pragma once

#include <vector>

#include "impact/change.hpp"
#include "impact/impact.hpp"
#include "site/site.hpp"

namespace cairn {

/// An item for each package that changes, each dependent of one, and each root, dependencies first. Whatever is
/// installed is measured; the rest is inferred from the recipes. Builds and runs nothing.
Impact plan_impact(const Plan& plan, const std::vector<Change>& changes, const Site& site);

}  // namespace cairn
