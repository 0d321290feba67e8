#pragma once

#include "solve/problem.hpp"

namespace cairn {

/// Gives each candidate its literals, and says only that a package in the plan makes each choice once.
void lay_out_choices(Problem& problem);

}  // namespace cairn
