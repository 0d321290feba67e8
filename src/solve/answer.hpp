#pragma once

#include <variant>
#include <vector>

#include "plan/plan.hpp"
#include "solve/problem.hpp"

namespace cairn {

using Contradiction = std::vector<Rule>;

/// The best plan, or a minimal set of rules that forbids every plan.
std::variant<Plan, Contradiction> answer(const Question& question);

}  // namespace cairn
