#pragma once

#include "solve/conditions.hpp"
#include "solve/problem.hpp"

namespace cairn {

// The parts of a problem's formula, in the order in which they are added. Each has a file of its own.

/// Which GPU targets reach which candidate.
void spread_gpu_targets(Problem& problem);
/// What it means to take an installed package as it is.
void encode_reuse(Problem& problem);
void encode_request(Problem& problem, Conditions& conditions);
/// Externals, requirements, features that are not offered, and what the compilers can do.
void encode_site(Problem& problem, Conditions& conditions);
/// Where each variant exists, where its values are on offer, and what its defaults are.
void encode_variants(Problem& problem, Conditions& conditions);
/// Dependencies, providers, conflicts and requirements.
void encode_recipes(Problem& problem, Conditions& conditions);
/// Which processors the device compiler knows and each library supports.
void encode_gpu_support(Problem& problem);

}  // namespace cairn
