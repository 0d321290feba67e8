// The manuals' VOP1, VOP2 and VOP3 instructions on integers and bits.
#include "execution/vector_formula.hpp"
#include "isa/bit_arithmetic.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

i64 u24(u32 value) { return value & 0xffffff; }
i64 i24(u32 value) { return static_cast<i32>(value << 8) >> 8; }

Flagged<u32> sum_with_carry(u32 a, u32 b, u32 carry) {
  const u32 sum = a + b + carry;
  return {sum, ((a & b) | ((a | b) & ~sum)) >> 31};
}

Flagged<u32> difference_with_borrow(u32 a, u32 b, u32 borrow) {
  const u32 difference = a - b - borrow;
  return {difference, ((~a & b) | ((~a | b) & difference)) >> 31};
}

/// One byte of `v_perm_b32`.
u32 chosen_byte(u64 bytes, u32 selector) {
  if (selector < 8) return field(bytes, 8 * selector, 8);
  if (selector < 12) return field(bytes, 16 * (selector - 8) + 15, 1) * 0xff;
  return selector == 12 ? 0 : 0xff;
}

template <typename Combine>
u32 bytewise(Combine byte_at) {
  return byte_at(0) | byte_at(8) << 8 | byte_at(16) << 16 | byte_at(24) << 24;
}

u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

i64 summed_distances(u32 a, u32 b, u32 width) {
  i64 sum = 0;
  for (u32 first = 0; first < 32; first += width) sum += distance(field(a, first, width), field(b, first, width));
  return sum;
}

u32 truth_table(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    result |= -field(table, row, 1) & ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

void prepare_truth_table(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  instruction.operands[4] = Operand::integer(statement.modifiers.take_number("bitop3").value_or(0));
  prepare_vector(set, statement, instruction);
}

/// `#` is the width, 16 or 32.
template <typename T>
void add_logic(const Table& rows) {
  rows.add("v_mov_b#", vector_op([](T a) { return a; }));
  rows.add("v_cndmask_b#", vector_op([](T a, T b, LaneBit second) { return second.value != 0 ? b : a; }));
  rows.add("v_not_b#", vector_op([](T a) -> T { return ~a; }));
  rows.add("v_and_b#", vector_op([](T a, T b) -> T { return a & b; }));
  rows.add("v_or_b#", vector_op([](T a, T b) -> T { return a | b; }));
  rows.add("v_xor_b#", vector_op([](T a, T b) -> T { return a ^ b; }));
}

template <typename T>
void add_shifts(const Table& rows) {
  rows.add("v_lshlrev_b#", vector_op([](u32 n, T a) { return shifted_left(a, n); }));
  rows.add("v_lshrrev_b#", vector_op([](u32 n, T a) { return shifted_right(a, n); }));
  rows.add("v_ashrrev_i#", vector_op([](u32 n, std::make_signed_t<T> a) { return shifted_right(a, n); }));
}

/// `#` is the type. From gfx10 on, `nc` says that there is no carry.
template <typename T>
void add_arithmetic(const Table& rows) {
  using std::max, std::min;
  rows.add("v_add_# v_add_nc_#", vector_op([](T a, T b) { return Exact<T>{i64{a} + b}; }));
  rows.add("v_sub_# v_sub_nc_#", vector_op([](T a, T b) { return Exact<T>{i64{a} - b}; }));
  rows.add("v_min_#", vector_op([](T a, T b) { return min(a, b); }));
  rows.add("v_max_#", vector_op([](T a, T b) { return max(a, b); }));
  rows.add("v_min3_#", vector_op([](T a, T b, T c) { return min(min(a, b), c); }));
  rows.add("v_max3_#", vector_op([](T a, T b, T c) { return max(max(a, b), c); }));
  rows.add("v_med3_#", vector_op([](T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }));
  if constexpr (std::is_unsigned_v<T>) {
    rows.add("v_subrev_# v_subrev_nc_#", vector_op([](T a, T b) { return Exact<T>{i64{b} - a}; }));
    rows.add("v_mul_lo_#", vector_op([](T a, T b) -> T { return u32{a} * b; }));
  }
  if constexpr (sizeof(T) == 4) {
    using Wide = std::conditional_t<std::is_signed_v<T>, i64, u64>;
    rows.add("v_minmax_#", vector_op([](T a, T b, T c) { return max(min(a, b), c); }));
    rows.add("v_maxmin_#", vector_op([](T a, T b, T c) { return min(max(a, b), c); }));
    rows.add("v_mul_hi_#", vector_op([](T a, T b) -> T { return Wide{a} * b >> 32; }));
    rows.add("v_bfe_#", vector_op([](T a, u32 first, u32 count) { return extracted(a, first, count % 32); }));
  } else {
    rows.add("v_mad_# v_mad_legacy_#", vector_op([](T a, T b, T c) { return Exact<T>{i64{a} * b + c}; }));
  }
}

void add_carries(const Table& rows) {
  rows.add("v_add_co_u32", vector_op([](u32 a, u32 b) { return sum_with_carry(a, b, 0); }));
  rows.add("v_sub_co_u32", vector_op([](u32 a, u32 b) { return difference_with_borrow(a, b, 0); }));
  rows.add("v_subrev_co_u32", vector_op([](u32 a, u32 b) { return difference_with_borrow(b, a, 0); }));
  rows.add("v_addc_co_u32 v_add_co_ci_u32",
           vector_op([](u32 a, u32 b, LaneBit carry) { return sum_with_carry(a, b, carry.value); }));
  rows.add("v_subb_co_u32 v_sub_co_ci_u32",
           vector_op([](u32 a, u32 b, LaneBit borrow) { return difference_with_borrow(a, b, borrow.value); }));
  rows.add("v_subbrev_co_u32 v_subrev_co_ci_u32",
           vector_op([](u32 a, u32 b, LaneBit borrow) { return difference_with_borrow(b, a, borrow.value); }));
  rows.add("v_mad_u64_u32 v_mad_co_u64_u32", vector_op([](u32 a, u32 b, u64 c) {
             const u64 sum = u64{a} * b + c;
             return flagged(sum, sum < c);
           }));
  // The flag is bit 64 of the sum, and so its true sign.
  rows.add("v_mad_i64_i32 v_mad_co_i64_i32", vector_op([](i32 a, i32 b, i64 c) {
             const i64 product = i64{a} * b;
             return flagged<u64>(static_cast<u64>(product) + c, c < -product);
           }));
}

void add_short_products(const Table& rows) {
  rows.add("v_mul_u32_u24", vector_op([](u32 a, u32 b) { return Exact<u32>{u24(a) * u24(b)}; }));
  rows.add("v_mul_i32_i24", vector_op([](u32 a, u32 b) { return Exact<i32>{i24(a) * i24(b)}; }));
  rows.add("v_mul_hi_u32_u24", vector_op([](u32 a, u32 b) -> u32 { return u24(a) * u24(b) >> 32; }));
  rows.add("v_mul_hi_i32_i24", vector_op([](u32 a, u32 b) -> u32 { return i24(a) * i24(b) >> 32; }));
  rows.add("v_mad_u32_u24", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{u24(a) * u24(b) + c}; }));
  rows.add("v_mad_i32_i24", vector_op([](u32 a, u32 b, i32 c) { return Exact<i32>{i24(a) * i24(b) + c}; }));
  rows.add("v_mad_u32_u16", vector_op([](u16 a, u16 b, u32 c) { return Exact<u32>{i64{a} * b + c}; }));
  rows.add("v_mad_i32_i16", vector_op([](i16 a, i16 b, i32 c) { return Exact<i32>{i64{a} * b + c}; }));
}

void add_fused_pairs(const Table& rows) {
  rows.add("v_xnor_b32", vector_op([](u32 a, u32 b) { return ~(a ^ b); }));
  rows.add("v_and_or_b32", vector_op([](u32 a, u32 b, u32 c) { return (a & b) | c; }));
  rows.add("v_or3_b32", vector_op([](u32 a, u32 b, u32 c) { return a | b | c; }));
  rows.add("v_xor3_b32", vector_op([](u32 a, u32 b, u32 c) { return a ^ b ^ c; }));
  rows.add("v_xad_u32", vector_op([](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
  rows.add("v_add3_u32", vector_op([](u32 a, u32 b, u32 c) { return a + b + c; }));
  rows.add("v_add_lshl_u32", vector_op([](u32 a, u32 b, u32 n) { return shifted_left(a + b, n); }));
  rows.add("v_lshl_add_u32", vector_op([](u32 a, u32 n, u32 c) { return shifted_left(a, n) + c; }));
  rows.add("v_lshl_or_b32", vector_op([](u32 a, u32 n, u32 c) { return shifted_left(a, n) | c; }));
  rows.add("v_lshl_add_u64", vector_op([](u64 a, u32 n, u64 c) { return (a << n % 8) + c; }));
}

void add_bit_fields(const Table& rows) {
  rows.add("v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", vector_op([](u32 a) { return a; }));
  rows.add("v_mov_b64", vector_op([](u64 a) { return a; }));
  rows.add("v_bfi_b32", vector_op([](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); }));
  rows.add("v_bfm_b32",
           vector_op([](u32 count, u32 first) { return shifted_left(shifted_left(1U, count) - 1, first); }));
  rows.add("v_bfrev_b32", vector_op([](u32 a) { return reversed(a); }));
  rows.add("v_bcnt_u32_b32", vector_op([](u32 a, u32 b) { return population(a) + b; }));
  rows.add("v_ffbh_u32 v_clz_i32_u32", vector_op([](u32 a) { return leading_zeros(a); }));
  rows.add("v_ffbl_b32 v_ctz_i32_b32", vector_op([](u32 a) { return trailing_zeros(a); }));
  rows.add("v_ffbh_i32 v_cls_i32", vector_op([](i32 a) { return leading_signs(a); }));
  rows.add("v_alignbit_b32", vector_op([](u32 high, u32 low, u32 n) -> u32 { return join(low, high) >> n % 32; }));
  rows.add("v_alignbyte_b32", vector_op([](u32 high, u32 low, u32 n) -> u32 { return join(low, high) >> n % 4 * 8; }));
  rows.add("v_mbcnt_lo_u32_b32",
           vector_op([](u32 mask, u32 b, LaneNumber lane) { return population(mask & ones(lane.value)) + b; }));
  rows.add("v_mbcnt_hi_u32_b32",
           vector_op([](u32 mask, u32 b, LaneNumber lane) { return population(mask & ones(lane.value) >> 32) + b; }));
}

void add_byte_operations(const Table& rows) {
  rows.add("v_perm_b32", vector_op([](u32 high, u32 low, u32 selectors) {
             return bytewise([&](u32 at) { return chosen_byte(join(low, high), field(selectors, at, 8)); });
           }));
  rows.add("v_lerp_u8", vector_op([](u32 a, u32 b, u32 c) {
             return bytewise([&](u32 at) { return (field(a, at, 8) + field(b, at, 8) + field(c, at, 1)) / 2; });
           }));
  rows.add("v_sad_u8", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{summed_distances(a, b, 8) + c}; }));
  rows.add("v_sad_u16", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{summed_distances(a, b, 16) + c}; }));
  rows.add("v_sad_u32", vector_op([](u32 a, u32 b, u32 c) { return Exact<u32>{summed_distances(a, b, 32) + c}; }));
}

}  // namespace

void add_vector_integers(InstructionSet& set) {
  const auto table = [&](std::string_view type = {}) { return Table(set, prepare_vector, type); };
  add_logic<u16>(table("16"));
  add_logic<u32>(table("32"));
  add_shifts<u16>(table("16"));
  add_shifts<u32>(table("32"));
  add_shifts<u64>(table("64"));
  add_arithmetic<u16>(table("u16"));
  add_arithmetic<i16>(table("i16"));
  add_arithmetic<u32>(table("u32"));
  add_arithmetic<i32>(table("i32"));
  add_carries(table());
  add_short_products(table());
  add_fused_pairs(table());
  add_bit_fields(table());
  add_byte_operations(table());

  const Table tabulated(set, prepare_truth_table);
  tabulated.add("v_bitop3_b32", vector_op([](u32 a, u32 b, u32 c, u32 f) { return truth_table(a, b, c, f); }));
  tabulated.add("v_bitop3_b16", vector_op([](u16 a, u16 b, u16 c, u32 f) -> u16 { return truth_table(a, b, c, f); }));
}

}  // namespace vgpu
