#include "isa/parts.hpp"

namespace vgpu {
namespace {

void run_parts(Wave& wave, const Instruction& instruction) {
  for (const Instruction& part : instruction.parts) part.execute(wave, part);
}

bool overlap(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.index == b.index && a.part.first < b.part.first + b.part.count &&
         b.part.first < a.part.first + a.part.count;
}

}  // namespace

Instruction in_sequence(std::vector<Instruction> parts) {
  Instruction whole;
  whole.execute = run_parts;
  whole.parts = std::move(parts);
  return whole;
}

Instruction simultaneous(const InstructionSet& set, Instruction first, Instruction second) {
  const Operand destination = first.operands[0];
  const auto reads_it = [&](const Operand& source) { return overlap(source, destination); };
  if (std::none_of(second.operands.begin() + 1, second.operands.end(), reads_it)) {
    return in_sequence({std::move(first), std::move(second)});
  }
  first.operands[0].index = vgpr::held_result;
  Instruction move = set.instruction_for({"v_mov_b32", {destination, first.operands[0]}});
  move.write_only(destination.part, Instruction::Rest::kept);
  return in_sequence({std::move(first), std::move(second), std::move(move)});
}

}  // namespace vgpu
