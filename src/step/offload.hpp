#pragma once

#include <functional>

#include "base/process.hpp"
#include "step/compiler_call.hpp"

namespace cairn {

/// Whether this is clang compiling a HIP source, host and device sides, to an object of its own.
bool is_hip_compile(const CompilerCall& call);

/// clang derives a compilation unit's ID from the whole command line, so a longer list of GPU targets would change
/// every target's code. This fixes the ID to one that depends on `identity` alone.
CompilerCall with_fixed_unit_id(const CompilerCall& call, const std::string& identity);

/// Makes the object that `call` would make, byte for byte, but compiles each GPU target, and then the host side,
/// through `compile_side`, which can cache them. `call` must have a fixed unit ID.
Outcome compile_per_target(const CompilerCall& call, const Environment& environment,
                           const std::function<Outcome(const CompilerCall&)>& compile_side);

}  // namespace cairn
