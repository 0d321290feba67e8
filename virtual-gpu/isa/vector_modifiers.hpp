#pragma once

#include "isa/instruction_set.hpp"

namespace vgpu {

/// For vector arithmetic: `clamp`, output scaling, `op_sel`, SDWA and DPP.
void prepare_vector(const InstructionSet& set, Statement& statement, Instruction& instruction);

/// If the modifiers have a DPP control, makes the instruction take its first source from other lanes.
void apply_dpp(Modifiers& modifiers, Instruction& instruction);

}  // namespace vgpu
