#pragma once

#include <map>

#include "solve/problem.hpp"
#include "solve/search.hpp"

namespace cairn {

/// The CPU target that each new package of a plan would have had if nothing had stood in the way.
using WantedTargets = std::map<const Candidate*, const CpuTarget*>;

/// Narrows the search down to the best plan. Dependents choose before their dependencies; docs/planning.md gives the
/// order of one package's choices.
WantedTargets apply_preferences(const Problem& problem, Search& search);

}  // namespace cairn
