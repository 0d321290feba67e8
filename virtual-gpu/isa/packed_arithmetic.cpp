// The manuals' VOP3P instructions: packed arithmetic, mixed precision and dot products.
#include "base/text.hpp"
#include "execution/vector_formula.hpp"
#include "isa/parts.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

using Rest = Instruction::Rest;

/// For the low and the high result: which half of each source it reads, and which it negates.
class Selection {
 public:
  explicit Selection(Modifiers& modifiers)
      : high_{modifiers.take_bits("op_sel"), modifiers.take_bits("op_sel_hi", 7)},
        negated_{modifiers.take_bits("neg_lo"), modifiers.take_bits("neg_hi")} {}

  bool is_default(u32 source) const { return field(high_[0] | ~high_[1] | negated_[0] | negated_[1], source, 1) == 0; }

  Operand half_of(Operand operand, u32 source, u32 result, int width) const {
    operand = half_of(operand, field(high_[result], source, 1), width);
    operand.negate = field(negated_[result], source, 1) != 0;
    return operand;
  }

  static Operand half_of(Operand operand, u32 half, int width) {
    if (width == 16) {
      operand.part = half == 0 ? low_half : high_half;
    } else if (operand.is_register()) {
      operand.index += half;
    } else if (half == 1) {
      operand = Operand::integer(operand.kind == Operand::Kind::integer ? operand.value >> 32 : 0);
    }
    operand.count = 1;
    return operand;
  }

 private:
  std::array<u32, 2> high_;
  std::array<u32, 2> negated_;
};

/// `v_pk_add_f16` is `v_add_f16` twice. The row's parameter is the width of a half.
void expand_packed(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  const int width = static_cast<int>(instruction.parameter);
  const Selection selection(statement.modifiers);
  const Modifiers shared = std::exchange(statement.modifiers, {});
  const auto part_for = [&](u32 result) {
    Statement half{
        "v_" + statement.mnemonic.substr(5), {Selection::half_of(statement.operands[0], result, width)}, shared};
    for (u32 i = 1; i < statement.operands.size(); ++i) {
      half.operands.push_back(selection.half_of(statement.operands[i], i - 1, result, width));
    }
    Instruction part = set.instruction_for(half);
    if (width == 16) part.write_only(half.operands[0].part, Rest::kept);
    return part;
  };
  instruction = simultaneous(set, part_for(0), part_for(1));
}

/// Each half of the result comes from another source, and only `op_sel` chooses.
void expand_packed_move(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  const Selection selection(statement.modifiers);
  const auto part_for = [&](u32 result) {
    return set.instruction_for({"v_mov_b32",
                                {Selection::half_of(statement.operands[0], result, 32),
                                 selection.half_of(statement.operands[1 + result], result, 0, 32)}});
  };
  instruction = simultaneous(set, part_for(0), part_for(1));
}

/// Here `op_sel_hi` marks the sources that are halves, and `op_sel` says which half.
void expand_mixed(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  const u32 halves = statement.modifiers.take_bits("op_sel_hi");
  const u32 high = statement.modifiers.take_bits("op_sel");
  const bool narrows = ends_with(statement.mnemonic, "f16");
  Statement product{statement.mnemonic.substr(0, 6) + "f32", statement.operands,
                    std::exchange(statement.modifiers, {})};

  std::vector<Instruction> parts;
  for (u32 i = 0; i < 3; ++i) {
    if (field(halves, i, 1) == 0) continue;
    const Operand widened = Operand::vector(vgpr::converted_sources + i);
    const Operand half = Selection::half_of(std::exchange(product.operands[1 + i], widened), field(high, i, 1), 16);
    parts.push_back(set.instruction_for({"v_cvt_f32_f16", {widened, half}}));
  }
  if (narrows) product.operands[0] = Operand::vector(vgpr::held_result);
  parts.push_back(set.instruction_for(product));
  if (narrows) {
    parts.push_back(set.instruction_for({"v_cvt_f16_f32", {statement.operands[0], product.operands[0]}}));
    parts.back().write_only(ends_with(statement.mnemonic, "hi_f16") ? high_half : low_half, Rest::kept);
  }
  instruction = in_sequence(std::move(parts));
}

/// A dot product of two halves may have them swapped, repeated or negated first.
void prepare_pair_product(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  const Selection selection(statement.modifiers);
  std::vector<Instruction> parts;
  for (u32 i = 0; i < 2; ++i) {
    if (selection.is_default(i)) continue;
    const Operand arranged = Operand::vector(vgpr::converted_sources + i);
    const Operand pair = std::exchange(instruction.operands[1 + i], arranged);
    parts.push_back(set.instruction_for(
        {"v_pack_b32_f16", {arranged, selection.half_of(pair, i, 0, 16), selection.half_of(pair, i, 1, 16)}}));
  }
  instruction.operands[3].negate = selection.half_of({}, 2, 0, 32).negate;
  prepare_vector(set, statement, instruction);
  if (parts.empty()) return;
  parts.push_back(instruction);
  instruction = in_sequence(std::move(parts));
}

/// On gfx11, `neg_lo` says which sources are signed.
void prepare_signedness(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  instruction.operands[4] = Operand::integer(statement.modifiers.take_bits("neg_lo"));
  prepare_vector(set, statement, instruction);
}

constexpr u32 both_signed = 3;

i64 dot(u32 a, u32 b, u32 width, u32 signs = 0) {
  const auto item = [&](u32 packed, u32 first, u32 source) -> i64 {
    return field(signs, source, 1) != 0 ? sign_extended(packed >> first, width) : field(packed, first, width);
  };
  i64 sum = 0;
  for (u32 first = 0; first < 32; first += width) sum += item(a, first, 0) * item(b, first, 1);
  return sum;
}

template <typename T>
f64 dot(Packed<T> a, Packed<T> b) {
  return static_cast<f64>(a[0]) * b[0] + static_cast<f64>(a[1]) * b[1];
}

void add_dot_products(InstructionSet& set) {
  const Table pairs(set, prepare_pair_product);
  pairs.add("v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2acc_f32_f16",
            vector_op([](Packed<f16> a, Packed<f16> b, f32 c) -> f32 { return dot(a, b) + c; }));
  pairs.add("v_dot2_f32_bf16 v_dot2c_f32_bf16",
            vector_op([](Packed<bf16> a, Packed<bf16> b, f32 c) -> f32 { return dot(a, b) + c; }));
  pairs.add("v_dot2_i32_i16 v_dot2c_i32_i16",
            vector_op([](u32 a, u32 b, i32 c) { return Exact<i32>{dot(a, b, 16, both_signed) + c}; }));
  pairs.add("v_dot2_u32_u16", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{dot(a, b, 16) + c}; }));

  const Table rows(set, prepare_vector);
  rows.add("v_dot2_f16_f16", vector_op([](Packed<f16> a, Packed<f16> b, f16 c) -> f16 { return dot(a, b) + c; }));
  rows.add("v_dot4_i32_i8 v_dot4c_i32_i8",
           vector_op([](u32 a, u32 b, i32 c) { return Exact<i32>{dot(a, b, 8, both_signed) + c}; }));
  rows.add("v_dot8_i32_i4 v_dot8c_i32_i4",
           vector_op([](u32 a, u32 b, i32 c) { return Exact<i32>{dot(a, b, 4, both_signed) + c}; }));
  rows.add("v_dot4_u32_u8", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{dot(a, b, 8) + c}; }));
  rows.add("v_dot8_u32_u4", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{dot(a, b, 4) + c}; }));

  const Table either(set, prepare_signedness);
  either.add("v_dot4_i32_iu8",
             vector_op([](u32 a, u32 b, i32 c, u32 signs) { return Exact<i32>{dot(a, b, 8, signs) + c}; }));
  either.add("v_dot8_i32_iu4",
             vector_op([](u32 a, u32 b, i32 c, u32 signs) { return Exact<i32>{dot(a, b, 4, signs) + c}; }));
}

}  // namespace

void add_packed_arithmetic(InstructionSet& set) {
  const Table packed(set, expand_packed);
  packed.add("v_pk_add_f32 v_pk_mul_f32 v_pk_fma_f32", nullptr, 32);
  packed.add("v_pk_add_f16 v_pk_mul_f16 v_pk_fma_f16 v_pk_fmac_f16 v_pk_min_f16 v_pk_max_f16", nullptr, 16);
  packed.add("v_pk_min_num_f16 v_pk_max_num_f16 v_pk_minimum_f16 v_pk_maximum_f16", nullptr, 16);
  packed.add("v_pk_minimum3_f16 v_pk_maximum3_f16 v_pk_lshlrev_b16 v_pk_lshrrev_b16 v_pk_ashrrev_i16", nullptr, 16);
  packed.add("v_pk_add_i16 v_pk_sub_i16 v_pk_mad_i16 v_pk_min_i16 v_pk_max_i16", nullptr, 16);
  packed.add("v_pk_add_u16 v_pk_sub_u16 v_pk_mad_u16 v_pk_min_u16 v_pk_max_u16 v_pk_mul_lo_u16", nullptr, 16);
  Table(set, expand_packed_move).add("v_pk_mov_b32", nullptr);
  const Table mixed(set, expand_mixed);
  mixed.add("v_fma_mix_f32 v_fma_mixlo_f16 v_fma_mixhi_f16 v_mad_mix_f32 v_mad_mixlo_f16 v_mad_mixhi_f16", nullptr);
  add_dot_products(set);
}

}  // namespace vgpu
