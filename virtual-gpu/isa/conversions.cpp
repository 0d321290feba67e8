// The manuals' v_cvt instructions, and those that pack two numbers into a register.
#include "execution/vector_formula.hpp"
#include "isa/float_arithmetic.hpp"
#include "isa/parts.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

/// Truncates and saturates. A NaN gives zero.
template <typename T>
T integer_from(f64 value) {
  constexpr f64 least = std::numeric_limits<T>::min();
  constexpr f64 most = std::numeric_limits<T>::max();
  return static_cast<T>(std::isnan(value) ? 0 : std::min(std::max(value, least), most));
}

template <typename T>
T normalised(f32 value) {
  constexpr f64 most = std::numeric_limits<T>::max();
  return integer_from<T>(std::nearbyint(std::max(value * most, -most)));
}

u16 half_toward_zero(f32 value) { return half_format.encode(value, FloatFormat::Rounding::toward_zero); }

template <typename Float, typename Integer>
void add_both_ways(const Table& rows, const std::string& float_name, const std::string& integer_name) {
  rows.add("v_cvt_" + float_name + "_" + integer_name,
           vector_op([](Integer a) -> Float { return static_cast<f64>(a); }));
  rows.add("v_cvt_" + integer_name + "_" + float_name, vector_op([](Float a) { return integer_from<Integer>(a); }));
}

void add_single_values(const Table& rows) {
  add_both_ways<f16, i16>(rows, "f16", "i16");
  add_both_ways<f16, u16>(rows, "f16", "u16");
  add_both_ways<f32, i32>(rows, "f32", "i32");
  add_both_ways<f32, u32>(rows, "f32", "u32");
  add_both_ways<f64, i32>(rows, "f64", "i32");
  add_both_ways<f64, u32>(rows, "f64", "u32");
  rows.add("v_cvt_f16_f32", vector_op([](f32 a) -> f16 { return a; }));
  rows.add("v_cvt_f32_f16", vector_op([](f16 a) -> f32 { return a; }));
  rows.add("v_cvt_f32_bf16", vector_op([](bf16 a) -> f32 { return a; }));
  rows.add("v_cvt_f32_f64", vector_op([](f64 a) -> f32 { return a; }));
  rows.add("v_cvt_f64_f32", vector_op([](f32 a) -> f64 { return a; }));
  rows.add("v_cvt_i32_i16", vector_op([](i16 a) -> i32 { return a; }));
  rows.add("v_cvt_u32_u16", vector_op([](u16 a) -> u32 { return a; }));
  rows.add("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", vector_op([](f32 a) { return integer_from<i32>(std::floor(a)); }));
  rows.add("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32",
           vector_op([](f32 a) { return integer_from<i32>(std::floor(a + 0.5)); }));
  rows.add("v_cvt_f32_ubyte0", vector_op([](u32 a) -> f32 { return field(a, 0, 8); }));
  rows.add("v_cvt_f32_ubyte1", vector_op([](u32 a) -> f32 { return field(a, 8, 8); }));
  rows.add("v_cvt_f32_ubyte2", vector_op([](u32 a) -> f32 { return field(a, 16, 8); }));
  rows.add("v_cvt_f32_ubyte3", vector_op([](u32 a) -> f32 { return field(a, 24, 8); }));
}

void add_pairs(const Table& rows) {
  rows.add("v_pack_b32_f16", vector_op([](f16 a, f16 b) { return Packed<f16>{a, b}; }));
  rows.add("v_cvt_pk_f16_f32", vector_op([](f32 a, f32 b) { return Packed<f16>{a, b}; }));
  rows.add("v_cvt_pk_bf16_f32", vector_op([](f32 a, f32 b) { return Packed<bf16>{a, b}; }));
  rows.add("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", vector_op([](f32 a, f32 b) {
             return Packed<u16>{half_toward_zero(a), half_toward_zero(b)};
           }));
  rows.add("v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32", vector_op([](f32 a, f32 b) {
             return Packed<i16>{normalised<i16>(a), normalised<i16>(b)};
           }));
  rows.add("v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32", vector_op([](f32 a, f32 b) {
             return Packed<u16>{normalised<u16>(a), normalised<u16>(b)};
           }));
  rows.add("v_cvt_pk_i16_i32", vector_op([](i32 a, i32 b) {
             return Packed<i16>{saturated<i16>(a), saturated<i16>(b)};
           }));
  rows.add("v_cvt_pk_u16_u32", vector_op([](u32 a, u32 b) {
             return Packed<u16>{saturated<u16>(a), saturated<u16>(b)};
           }));
  rows.add("v_sat_pk_u8_i16", vector_op([](Packed<i16> a) {
             return Packed<u8, 2>{saturated<u8>(a[0]), saturated<u8>(a[1])};
           }));
  rows.add("v_ashr_pk_i8_i32", vector_op([](i32 a, i32 b, u32 n) {
             return Packed<i8, 2>{saturated<i8>(a >> n % 32), saturated<i8>(b >> n % 32)};
           }));
  rows.add("v_ashr_pk_u8_i32", vector_op([](i32 a, i32 b, u32 n) {
             return Packed<u8, 2>{saturated<u8>(a >> n % 32), saturated<u8>(b >> n % 32)};
           }));
}

/// Two 8-bit results share their register with two others.
void prepare_byte_pair(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  prepare_vector(set, statement, instruction);
  instruction.rest = Instruction::Rest::kept;
}

/// `#` is fp8 or bf8.
template <const FloatFormat& Format>
void add_eight_bit_floats(InstructionSet& set, std::string_view type) {
  using T = SmallFloat<u8, Format>;
  const Table rows(set, prepare_vector, type);
  rows.add("v_cvt_f32_#", vector_op([](T a) -> f32 { return a; }));
  rows.add("v_cvt_pk_f32_#", vector_op([](Packed<T, 2> a) { return Packed<f32, 2>{a[0], a[1]}; }));
  Table(set, prepare_byte_pair, type).add("v_cvt_pk_#_f32", vector_op([](f32 a, f32 b) { return Packed<T, 2>{a, b}; }));
}

}  // namespace

void add_conversions(InstructionSet& set) {
  add_single_values(Table(set, prepare_vector));
  add_pairs(Table(set, prepare_vector));
  if (set.processor().name == "gfx950") {
    add_eight_bit_floats<ocp_fp8_format>(set, "fp8");
    add_eight_bit_floats<ocp_bf8_format>(set, "bf8");
  } else if (set.processor().is_cdna3_or_later()) {
    add_eight_bit_floats<gfx942_fp8_format>(set, "fp8");
    add_eight_bit_floats<gfx942_bf8_format>(set, "bf8");
  }
}

}  // namespace vgpu
