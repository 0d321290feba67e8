#include "isa/vector_modifiers.hpp"

#include "base/text.hpp"

namespace vgpu {
namespace {

using Rest = Instruction::Rest;

/// `BYTE_0` to `BYTE_3`, `WORD_0`, `WORD_1` or `DWORD`.
Part part_named(const std::string& name) {
  if (name == "DWORD") return {};
  const u8 count = starts_with(name, "BYTE") ? 8 : 16;
  return {static_cast<u8>(count * (name.back() - '0')), count};
}

void take_sdwa(Statement& statement, Instruction& instruction) {
  Modifiers& modifiers = statement.modifiers;
  const size_t first_source = statement.mnemonic.find("_co_") == std::string::npos ? 1 : 2;
  if (const auto part = modifiers.take_text("src0_sel")) instruction.operands[first_source].part = part_named(*part);
  if (const auto part = modifiers.take_text("src1_sel"))
    instruction.operands[first_source + 1].part = part_named(*part);
  if (const auto part = modifiers.take_text("dst_sel")) {
    const std::optional<std::string> rest = modifiers.take_text("dst_unused");
    instruction.write_only(part_named(*part), rest == "UNUSED_PAD"    ? Rest::zero
                                              : rest == "UNUSED_SEXT" ? Rest::sign
                                                                      : Rest::kept);
  }
}

/// One item for each source, and a last one for the destination.
void take_op_sel(Modifiers& modifiers, Instruction& instruction) {
  const std::vector<u32> items = modifiers.take_list("op_sel");
  for (size_t i = 0; i + 1 < items.size(); ++i) {
    if (items[i] != 0) instruction.operands[1 + i].part = high_half;
  }
  if (!items.empty() && items.back() != 0) instruction.write_only(high_half, Rest::kept);
}

}  // namespace

void prepare_vector(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  Modifiers& modifiers = statement.modifiers;
  instruction.clamp = modifiers.take_flag("clamp");
  instruction.scale = static_cast<f32>(modifiers.take_number("mul").value_or(1)) /
                      static_cast<f32>(modifiers.take_number("div").value_or(1));
  instruction.plain_result = !instruction.clamp && instruction.scale == 1;
  // On gfx9, a 16-bit result of the encodings that gfx8 had clears the register's other half.
  const bool clears = !set.processor().is_rdna() && instruction.operand_count <= 3;
  instruction.rest = clears ? Rest::zero : Rest::kept;
  take_sdwa(statement, instruction);
  take_op_sel(modifiers, instruction);
  apply_dpp(modifiers, instruction);
}

}  // namespace vgpu
