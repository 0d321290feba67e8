#pragma once

#include <string_view>

#include "base/text.hpp"

namespace cairn {

/// Whether one node with these features meets sbatch's --constraint. Judging its syntax is left to Slurm.
bool meets_constraint(const Strings& features, std::string_view constraint);

}  // namespace cairn
