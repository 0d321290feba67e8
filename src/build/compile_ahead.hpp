#pragma once

#include "build/job.hpp"
#include "build/stage.hpp"

// CMake's makefiles start on a target only once the libraries that it links to are finished. Its objects seldom need
// them, so a makefile of cairn's compiles those of the recipe's `compile_ahead` targets all at once, beforehand.

namespace cairn {

/// The command that does so, in the build directory; none if the recipe names no target.
Steps compile_ahead_commands(const BuildJob& job, const Stage& stage);

/// Call once CMake has configured. Throws if a target has nothing to compile.
void write_compile_ahead_rules(const BuildJob& job, const Stage& stage);

}  // namespace cairn
