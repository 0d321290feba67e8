#pragma once

#include "base/process.hpp"
#include "step/compiler_call.hpp"

namespace cairn {

/// Runs a compiler for a build: once the pool admits it, through the compiler cache if there is one, and with its
/// output on record as unfinished until it is whole. Returns the compiler's status.
int run_compile_job(const CompilerCall& call, const Control& control, const Environment& environment);

}  // namespace cairn
