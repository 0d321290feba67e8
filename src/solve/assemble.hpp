#pragma once

#include <algorithm>

#include "plan/plan.hpp"
#include "solve/problem.hpp"
#include "solve/search.hpp"

namespace cairn {

/// The plan that a finished search stands for, as yet without hashes.
Plan assemble_plan(const Problem& problem, const Search& search);

/// Null if the solution takes none.
template <typename Value>
const Alternative<Value>* taken_among(const Alternatives<Value>& alternatives, const Search& search) {
  const auto found = std::ranges::find_if(alternatives, [&](const auto& one) { return search.holds(one.taken); });
  return found == alternatives.end() ? nullptr : &*found;
}

}  // namespace cairn
