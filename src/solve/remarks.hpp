#pragma once

#include "plan/plan.hpp"
#include "solve/preferences.hpp"

namespace cairn {

/// Notes each place where the plan departs from what its user would assume: a lowered CPU target, a feature that is
/// off against its default, a member that is left out, a variant of an external that is taken on trust, a list of GPU
/// targets that is wasteful or too long.
void add_remarks(Plan& plan, const Problem& problem, const Search& search, const WantedTargets& wanted);

}  // namespace cairn
