#pragma once

#include <set>
#include <string>

#include "plan/plan.hpp"
#include "recipe/recipe.hpp"

namespace cairn {

/// A plan, and what becomes of it. Both list the same packages, in the same order.
struct PlanChange {
  const Plan& before;
  Plan after;
  std::set<std::string> gone;  ///< Removed, or impossible to build.
};

struct Adjustment {
  bool possible = true;
  Strings reasons;  ///< Each rule that stood in the way, with its place.
};

/// Brings a package of `plans.after` back in line with its recipe once it, or a dependency, has changed. Where
/// a rule no longer holds, it gives up a feature that brought the rule into play. The solver would only report the
/// conflict, or undo the change by choosing differently elsewhere.
Adjustment adjust_to_change(PlanChange& plans, Node& node, const Recipe& recipe);

}  // namespace cairn
