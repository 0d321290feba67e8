#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "decoding/operand.hpp"

namespace vgpu {

struct Wave;
struct Instruction;
using Handler = void (*)(Wave&, const Instruction&);

/// An instruction that is ready to run.
struct Instruction {
  /// What becomes of the destination's bits outside its `part`.
  enum class Rest : u8 { zero, sign, kept };

  Handler execute = nullptr;
  u32 parameter = 0;  ///< From the table's row, for a handler that serves several.
  u8 operand_count = 0;
  bool clamp = false;
  bool plain_result = true;  ///< Neither clamped, scaled nor a part.
  Rest rest = Rest::zero;
  /// As written, and then the first one again: an instruction such as `v_fmac_f32` also reads its destination.
  std::array<Operand, 6> operands;
  f32 scale = 1;

  i32 offset = 0;
  i32 second_offset = 0;
  bool returns = false;  ///< An atomic gives back the old value.
  bool has_index = false;
  bool has_offset = false;
  bool to_lds = false;

  u8 op_sel = 0;
  u8 negated = 0;
  u8 signed_sources = 0;
  u8 broadcast_size = 0;
  u8 broadcast_block = 0;
  u8 lane_pattern = 0;

  u64 following = 0;               ///< The address of the next instruction.
  std::vector<Instruction> parts;  ///< Simpler instructions, for a handler that runs them.
  std::vector<i8> source_lanes;    ///< For DPP.

  void set_operands(const std::vector<Operand>& written) {
    operand_count = written.size();
    std::copy(written.begin(), written.end(), operands.begin());
    operands[operand_count] = operands[0];
  }

  void write_only(Part part, Rest other_bits) {
    operands[0].part = part;
    rest = other_bits;
    plain_result = false;
  }
};

}  // namespace vgpu
