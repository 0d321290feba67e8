#pragma once

#include <string>

#include "plan/plan.hpp"

namespace cairn {

/// Divides what a package needs to run between its own stack and those that are loaded with it.
struct Membership {
  Nodes members;  ///< In the plan's order, ending with the package itself.
  Nodes loaded;   ///< The packages that have stacks of their own.
};

Membership membership_of(const Plan& plan, const Node& node);

/// Covers all that decides what the stack of `node` holds and does.
std::string stack_hash(const Plan& plan, const Node& node);

}  // namespace cairn
