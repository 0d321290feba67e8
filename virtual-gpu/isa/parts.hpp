#pragma once

#include "isa/instruction_set.hpp"

namespace vgpu {

// Packed, mixed and dual-issue instructions, and those with DPP, are decoded into simpler ones. So each formula is
// written once, and the common case has no test for the rare ones.

/// The registers in which parts pass values on.
namespace vgpr {
constexpr u16 held_result = temporary;
constexpr u16 permuted_source = temporary + 2;
constexpr u16 converted_sources = temporary + 4;
}  // namespace vgpr

Instruction in_sequence(std::vector<Instruction> parts);

/// Both read their sources before either writes its result, which is one register or a part of one.
Instruction simultaneous(const InstructionSet& set, Instruction first, Instruction second);

}  // namespace vgpu
