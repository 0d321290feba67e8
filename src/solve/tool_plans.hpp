#pragma once

#include <vector>

#include "plan/plan.hpp"
#include "recipe/catalog.hpp"
#include "site/site.hpp"

namespace cairn {

/// How a host that has no build tools would get each one that `plan` needs. A tool that has no recipe, or that this
/// site cannot build, is left out, since that host could not build it either.
std::vector<Plan> plans_for_tools(const Plan& plan, const Catalog& catalog, const Site& site);

}  // namespace cairn
