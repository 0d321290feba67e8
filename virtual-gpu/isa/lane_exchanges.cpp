// Instructions that move values between lanes, between vector and scalar registers, or by a register's number.
#include "execution/registers.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {
namespace {

Lanes& vector_at(Wave& wave, const Instruction& instruction, int operand) {
  return wave.v[instruction.operands[operand].index];
}

u32 lane_named_by(const Wave& wave, const Operand& operand) { return read_scalar<u32>(wave, operand) % wave.lanes; }

void read_lane(Wave& wave, const Instruction& in) {
  write_scalar(wave, in.operands[0], vector_at(wave, in, 1)[lane_named_by(wave, in.operands[2])]);
}

void read_first_lane(Wave& wave, const Instruction& in) {
  write_scalar(wave, in.operands[0], vector_at(wave, in, 1)[wave.active() == 0 ? 0 : first_lane(wave.active())]);
}

void write_lane(Wave& wave, const Instruction& in) {
  vector_at(wave, in, 0)[lane_named_by(wave, in.operands[2])] = read_scalar<u32>(wave, in.operands[1]);
}

/// Each active lane takes the value of another. A lane that is not `readable` gives zero.
template <typename SourceOf>
void pull(Wave& wave, const Instruction& in, const Lanes& values, u64 readable, u64 written, SourceOf source_of) {
  Lanes result{};
  for_each_lane(written, [&](int lane) {
    const int source = source_of(lane);
    if (has_lane(readable, source)) result[lane] = values[source];
  });
  assign(vector_at(wave, in, 0), result, written);
}

int swizzled(int lane, u32 pattern) {
  const bool within_quads = pattern >> 12 == 8;
  if (within_quads) return lane / 4 * 4 + static_cast<int>(field(pattern, lane % 4 * 2, 2));
  const u32 place = ((lane & field(pattern, 0, 5)) | field(pattern, 5, 5)) ^ field(pattern, 10, 5);
  return lane / 32 * 32 + static_cast<int>(place);
}

void swizzle(Wave& wave, const Instruction& in) {
  pull(wave, in, vector_at(wave, in, 1), wave.active(), wave.active(),
       [&](int lane) { return swizzled(lane, in.offset); });
}

/// RDNA permutes each half of a wave of 64 by itself.
int addressed_lane(Wave& wave, const Instruction& in, int lane) {
  const u32 span = wave.hardware->processor.is_rdna() && wave.hardware->processor.major < 12 ? 32 : wave.lanes;
  return static_cast<int>(lane / span * span + (vector_at(wave, in, 1)[lane] + in.offset) / 4 % span);
}

void permute_backward(Wave& wave, const Instruction& in) {
  pull(wave, in, vector_at(wave, in, 2), wave.active(), wave.active(),
       [&](int lane) { return addressed_lane(wave, in, lane); });
}

void permute_forward(Wave& wave, const Instruction& in) {
  Lanes result{};
  for_each_lane(wave.active(),
                [&](int lane) { result[addressed_lane(wave, in, lane)] = vector_at(wave, in, 2)[lane]; });
  assign(vector_at(wave, in, 0), result, wave.active());
}

/// Sixteen nibbles name the sources, in the lane's own row or, with a parameter of 16, in the other one.
/// `op_sel` holds what DPP calls `fi` and `bound_ctrl`.
void permute_rows(Wave& wave, const Instruction& in) {
  const u64 selectors = join(read_scalar<u32>(wave, in.operands[2]), read_scalar<u32>(wave, in.operands[3]));
  const auto source_of = [&](int lane) { return (lane / 16 * 16 ^ in.parameter) + field(selectors, lane % 16 * 4, 4); };
  const u64 readable = field(in.op_sel, 0, 1) != 0 ? wave.enabled : wave.active();
  const u64 served = lanes_where([&](int lane) { return has_lane(readable, source_of(lane)); });
  pull(wave, in, vector_at(wave, in, 1), readable, wave.active() & (field(in.op_sel, 1, 1) != 0 ? all_lanes : served),
       source_of);
}

void swap_halves(Wave& wave, const Instruction& in) {
  if (wave.lanes == 32) return;
  pull(wave, in, vector_at(wave, in, 1), all_lanes, wave.active(), [](int lane) { return lane ^ 32; });
}

/// The parameter is a number of lanes. The first register's odd groups of that many change places with the second's
/// even ones.
void swap_groups(Wave& wave, const Instruction& in) {
  const int group = static_cast<int>(in.parameter);
  for_each_lane(wave.active(), [&](int lane) {
    if ((lane & group) == 0) std::swap(vector_at(wave, in, 0)[lane + group], vector_at(wave, in, 1)[lane]);
  });
}

/// M0 is added to the register numbers of the operands in the parameter's bits.
void move_relative(Wave& wave, const Instruction& in) {
  std::array<Operand, 2> operands{in.operands[0], in.operands[1]};
  for (u32 i = 0; i < 2; ++i) {
    if (field(in.parameter, i, 1) != 0) operands[i] = displaced(operands[i], wave.s[sgpr::m0]);
  }
  Lanes values;
  fetch(wave, operands[1], Type::bits32, &values);
  assign(wave.v[operands[0].index], values, wave.active());
}

void prepare_exchange(const InstructionSet& /*set*/, Statement& statement, Instruction& instruction) {
  instruction.offset = static_cast<i32>(statement.modifiers.take_number("offset").value_or(0));
  instruction.op_sel = statement.modifiers.take_bits("op_sel");
  // Swizzles from here on rotate, or serve Fourier transforms.
  if (instruction.execute == swizzle && instruction.offset >= 0x9000) statement.modifiers.add("swizzle mode", "");
}

}  // namespace

void add_lane_exchanges(InstructionSet& set) {
  const Table rows(set, prepare_exchange);
  rows.add("v_readlane_b32", read_lane);
  rows.add("v_readfirstlane_b32", read_first_lane);
  rows.add("v_writelane_b32", write_lane);
  rows.add("ds_swizzle_b32", swizzle);
  rows.add("ds_bpermute_b32", permute_backward);
  rows.add("ds_permute_b32", permute_forward);
  rows.add("v_permlane16_b32", permute_rows, 0);
  rows.add("v_permlanex16_b32", permute_rows, 16);
  rows.add("v_permlane64_b32", swap_halves);
  rows.add("v_swap_b32", swap_groups, 0);
  rows.add("v_permlane16_swap_b32", swap_groups, 16);
  rows.add("v_permlane32_swap_b32", swap_groups, 32);
  rows.add("v_movreld_b32", move_relative, 1);
  rows.add("v_movrels_b32", move_relative, 2);
  rows.add("v_movrelsd_b32", move_relative, 3);
}

}  // namespace vgpu
