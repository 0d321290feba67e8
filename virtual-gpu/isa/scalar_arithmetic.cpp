// The manuals' SOP1, SOP2, SOPC and SOPK instructions that compute a value.
#include "base/failure.hpp"
#include "execution/scalar_formula.hpp"
#include "isa/bit_arithmetic.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {
namespace {

Flagged<u32> with_carry(u64 exact) { return {static_cast<u32>(exact), exact > ones(32)}; }
Flagged<i32> with_overflow(i64 exact) { return {static_cast<i32>(exact), exact != static_cast<i32>(exact)}; }
u32 magnitude(u32 value) { return static_cast<i32>(value) < 0 ? -value : value; }

/// Makes each group of four bits all ones if any of them is set.
template <typename T>
T whole_quads(T mask) {
  return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & static_cast<T>(0x1111'1111'1111'1111)) * 15;
}

u64 doubled_bits(u32 value) {
  u64 result = 0;
  for (u32 bit = 0; bit < 32; ++bit) result |= u64{field(value, bit, 1)} * 3 << 2 * bit;
  return result;
}

void add_sums(const Table& rows) {
  rows.add("s_add_u32 s_add_co_u32", scalar_op([](u32 a, u32 b) { return with_carry(u64{a} + b); }));
  rows.add("s_sub_u32 s_sub_co_u32", scalar_op([](u32 a, u32 b) { return with_carry(u64{a} - b); }));
  rows.add("s_addc_u32 s_add_co_ci_u32",
           scalar_op([](u32 a, u32 b, Condition scc) { return with_carry(u64{a} + b + scc.value); }));
  rows.add("s_subb_u32 s_sub_co_ci_u32",
           scalar_op([](u32 a, u32 b, Condition scc) { return with_carry(u64{a} - b - scc.value); }));
  rows.add("s_add_i32 s_add_co_i32", scalar_op([](i32 a, i32 b) { return with_overflow(i64{a} + b); }));
  rows.add("s_sub_i32 s_sub_co_i32", scalar_op([](i32 a, i32 b) { return with_overflow(i64{a} - b); }));
  rows.add("s_addk_i32 s_addk_co_i32", scalar_op([](i16 k, i32 d) { return with_overflow(i64{d} + k); }));
  rows.add("s_add_nc_u64", scalar_op([](u64 a, u64 b) { return a + b; }));
  rows.add("s_sub_nc_u64", scalar_op([](u64 a, u64 b) { return a - b; }));
  rows.add("s_lshl1_add_u32", scalar_op([](u32 a, u32 b) { return with_carry((u64{a} << 1) + b); }));
  rows.add("s_lshl2_add_u32", scalar_op([](u32 a, u32 b) { return with_carry((u64{a} << 2) + b); }));
  rows.add("s_lshl3_add_u32", scalar_op([](u32 a, u32 b) { return with_carry((u64{a} << 3) + b); }));
  rows.add("s_lshl4_add_u32", scalar_op([](u32 a, u32 b) { return with_carry((u64{a} << 4) + b); }));
  rows.add("s_abs_i32", scalar_op([](u32 a) { return nonzero(magnitude(a)); }));
  rows.add("s_absdiff_i32", scalar_op([](u32 a, u32 b) { return nonzero(magnitude(a - b)); }));
}

void add_products(const Table& rows) {
  rows.add("s_mul_i32", scalar_op([](u32 a, u32 b) { return a * b; }));
  rows.add("s_mul_u64", scalar_op([](u64 a, u64 b) { return a * b; }));
  rows.add("s_mulk_i32", scalar_op([](i16 k, u32 d) { return d * k; }));
  rows.add("s_mul_hi_u32", scalar_op([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }));
  rows.add("s_mul_hi_i32", scalar_op([](i32 a, i32 b) -> u32 { return i64{a} * b >> 32; }));
}

void add_halves_and_signs(const Table& rows) {
  rows.add("s_movk_i32", scalar_op([](i16 k) -> i32 { return k; }));
  rows.add("s_cmovk_i32", scalar_op([](i16 k, i32 d, Condition scc) { return scc.value != 0 ? k : d; }));
  rows.add("s_sext_i32_i8", scalar_op([](u32 a) -> i32 { return sign_extended(a, 8); }));
  rows.add("s_sext_i32_i16", scalar_op([](u32 a) -> i32 { return sign_extended(a, 16); }));
  rows.add("s_pack_ll_b32_b16", scalar_op([](u32 a, u32 b) { return (a & 0xffff) | b << 16; }));
  rows.add("s_pack_lh_b32_b16", scalar_op([](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); }));
  rows.add("s_pack_hl_b32_b16", scalar_op([](u32 a, u32 b) { return a >> 16 | b << 16; }));
  rows.add("s_pack_hh_b32_b16", scalar_op([](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); }));
  rows.add("s_bitreplicate_b64_b32", scalar_op([](u32 a) { return doubled_bits(a); }));
}

/// `#` is the width.
template <typename T>
void add_bit_operations(const Table& rows) {
  using Signed = std::make_signed_t<T>;
  rows.add("s_mov_b#", scalar_op([](T a) { return a; }));
  rows.add("s_cselect_b# s_cmov_b#", scalar_op([](T a, T b, Condition scc) { return scc.value != 0 ? a : b; }));
  rows.add("s_not_b#", scalar_op([](T a) { return nonzero<T>(~a); }));
  rows.add("s_and_b#", scalar_op([](T a, T b) { return nonzero<T>(a & b); }));
  rows.add("s_or_b#", scalar_op([](T a, T b) { return nonzero<T>(a | b); }));
  rows.add("s_xor_b#", scalar_op([](T a, T b) { return nonzero<T>(a ^ b); }));
  rows.add("s_andn2_b# s_and_not1_b#", scalar_op([](T a, T b) { return nonzero<T>(a & ~b); }));
  rows.add("s_orn2_b# s_or_not1_b#", scalar_op([](T a, T b) { return nonzero<T>(a | ~b); }));
  rows.add("s_nand_b#", scalar_op([](T a, T b) { return nonzero<T>(~(a & b)); }));
  rows.add("s_nor_b#", scalar_op([](T a, T b) { return nonzero<T>(~(a | b)); }));
  rows.add("s_xnor_b#", scalar_op([](T a, T b) { return nonzero<T>(~(a ^ b)); }));
  rows.add("s_lshl_b#", scalar_op([](T a, u32 n) { return nonzero(shifted_left(a, n)); }));
  rows.add("s_lshr_b#", scalar_op([](T a, u32 n) { return nonzero(shifted_right(a, n)); }));
  rows.add("s_ashr_i#", scalar_op([](Signed a, u32 n) { return nonzero(shifted_right(a, n)); }));
  rows.add("s_bfm_b#",
           scalar_op([](u32 count, u32 first) { return shifted_left<T>(ones(count % width_of<T>), first); }));
  rows.add("s_bfe_u#", scalar_op([](T a, u32 b) { return nonzero(extracted(a, b, field(b, 16, 7))); }));
  rows.add("s_bfe_i#", scalar_op([](Signed a, u32 b) { return nonzero(extracted(a, b, field(b, 16, 7))); }));
  rows.add("s_brev_b#", scalar_op([](T a) { return reversed(a); }));
  rows.add("s_wqm_b#", scalar_op([](T a) { return nonzero(whole_quads(a)); }));
  rows.add("s_bcnt0_i32_b#", scalar_op([](T a) { return nonzero(population(static_cast<T>(~a))); }));
  rows.add("s_bcnt1_i32_b#", scalar_op([](T a) { return nonzero(population(a)); }));
  rows.add("s_ff0_i32_b#", scalar_op([](T a) { return trailing_zeros<T>(~a); }));
  rows.add("s_ff1_i32_b# s_ctz_i32_b#", scalar_op([](T a) { return trailing_zeros(a); }));
  rows.add("s_flbit_i32_b# s_clz_i32_u#", scalar_op([](T a) { return leading_zeros(a); }));
  rows.add(sizeof(T) == 4 ? "s_flbit_i32 s_cls_i32" : "s_flbit_i32_i64 s_cls_i32_i64",
           scalar_op([](Signed a) { return leading_signs(a); }));
  rows.add("s_bitset0_b#", scalar_op([](u32 bit, T d) -> T { return d & ~shifted_left<T>(1, bit); }));
  rows.add("s_bitset1_b#", scalar_op([](u32 bit, T d) -> T { return d | shifted_left<T>(1, bit); }));
  rows.add("s_bitcmp0_b#", scalar_op([](T a, u32 bit) { return (shifted_right(a, bit) & 1) == 0; }));
  rows.add("s_bitcmp1_b#", scalar_op([](T a, u32 bit) { return (shifted_right(a, bit) & 1) == 1; }));
}

/// `s_cmp_*` take a second operand of the same type, and `s_cmpk_*` one of 16 bits.
template <typename T, typename Second>
void add_scalar_comparisons(InstructionSet& set, const std::string& family, std::string_view type) {
  const Table rows(set, nullptr, type);
  rows.add(family + "_eq_#", scalar_op([](T a, Second b) { return a == b; }));
  rows.add(family + "_lg_#", scalar_op([](T a, Second b) { return a != b; }));
  rows.add(family + "_gt_#", scalar_op([](T a, Second b) { return a > b; }));
  rows.add(family + "_ge_#", scalar_op([](T a, Second b) { return a >= b; }));
  rows.add(family + "_lt_#", scalar_op([](T a, Second b) { return a < b; }));
  rows.add(family + "_le_#", scalar_op([](T a, Second b) { return a <= b; }));
}

template <typename T>
void add_extremes(const Table& rows) {
  rows.add("s_min_#", scalar_op([](T a, T b) { return flagged(std::min(a, b), a < b); }));
  rows.add("s_max_#", scalar_op([](T a, T b) { return flagged(std::max(a, b), a > b); }));
}

/// M0 is added to the register number of the operand that the parameter names.
template <typename T>
void move_relative_scalar(Wave& wave, const Instruction& instruction) {
  std::array<Operand, 2> operands{instruction.operands[0], instruction.operands[1]};
  Operand& indexed = operands[instruction.parameter];
  indexed.index = std::min<u64>(u64{indexed.index} + wave.s[sgpr::m0], sgpr::temporary);
  write_scalar(wave, operands[0], read_scalar<T>(wave, operands[1]));
}

}  // namespace

void add_scalar_arithmetic(InstructionSet& set) {
  const Table rows(set);
  add_sums(rows);
  add_products(rows);
  add_halves_and_signs(rows);
  add_bit_operations<u32>(Table(set, nullptr, "32"));
  add_bit_operations<u64>(Table(set, nullptr, "64"));
  add_extremes<i32>(Table(set, nullptr, "i32"));
  add_extremes<u32>(Table(set, nullptr, "u32"));
  add_scalar_comparisons<i32, i32>(set, "s_cmp", "i32");
  add_scalar_comparisons<u32, u32>(set, "s_cmp", "u32");
  add_scalar_comparisons<u64, u64>(set, "s_cmp", "u64");
  add_scalar_comparisons<i32, i16>(set, "s_cmpk", "i32");
  add_scalar_comparisons<u32, u16>(set, "s_cmpk", "u32");
  rows.add("s_movreld_b32", move_relative_scalar<u32>, 0);
  rows.add("s_movreld_b64", move_relative_scalar<u64>, 0);
  rows.add("s_movrels_b32", move_relative_scalar<u32>, 1);
  rows.add("s_movrels_b64", move_relative_scalar<u64>, 1);
}

}  // namespace vgpu
