#pragma once

#include <vector>

#include "cli/command.hpp"
#include "impact/impact.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// What the arguments of --change do to each of `plans`. A change that concerns no package of any of them is an error.
std::vector<Impact> impacts_from(const std::vector<Plan>& plans, const Strings& changes, Context& context);

Impact impact_from(const Plan& plan, const Strings& changes, Context& context);

}  // namespace cairn
