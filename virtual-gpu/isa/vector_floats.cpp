// The manuals' VOP1, VOP2 and VOP3 instructions on floating-point numbers. Where hardware approximates, as for
// reciprocals and logarithms, these are the host's more exact functions.
#include "execution/vector_formula.hpp"
#include "isa/float_arithmetic.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

constexpr f64 pi = 3.14159265358979323846;

/// The first 1201 bits of 2/pi.
constexpr std::array<u64, 20> two_over_pi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};

/// The 53 bits of 2/pi that reducing `angle` needs as its first, second or third factor.
f64 segment_of_two_over_pi(f64 angle, u32 segment) {
  const int exponent = exponent_field(angle);
  const int skipped = static_cast<int>(segment % 32) * 53 + std::max(exponent - 1077, 0);
  const size_t word = skipped / 64;
  if (word + 1 >= two_over_pi.size()) return 0;
  const u64 bits = two_over_pi[word] << skipped % 64 | two_over_pi[word + 1] >> 1 >> (63 - skipped % 64);
  return std::ldexp(static_cast<f64>(bits >> 11), -53 - skipped + (exponent >= 1968 ? 128 : 0));
}

template <typename T>
T fraction(T value) {
  const Native<T> below_one = from_bits<T>(bits_of(T(1)) - 1);
  const Native<T> rest = value - std::floor(Native<T>(value));
  return rest > below_one ? below_one : rest;
}

template <typename T>
int binary_exponent(T value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  return std::isfinite(value) ? exponent : 0;
}

template <typename T>
T median(T a, T b, T c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return lesser(lesser(a, b), c);
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

/// Unlike `lesser` and `greater`, IEEE 754-2019's minimum and maximum pass a NaN on.
template <typename T>
T unless_nan(T a, T b, T result) {
  return std::isnan(a) || std::isnan(b) ? a + b : result;
}

template <typename T>
T minimum(T a, T b) {
  return unless_nan(a, b, lesser(a, b));
}

template <typename T>
T maximum(T a, T b) {
  return unless_nan(a, b, greater(a, b));
}

/// The unit for reciprocals, roots and logarithms flushes single-precision denormals, whatever the mode.
template <typename T, typename Function>
T transcendental(T value, Function function) {
  if constexpr (std::is_same_v<T, f32>) return flushed(static_cast<f32>(function(flushed(value))));
  return function(value);
}

template <typename T>
void add_for_all_widths(const Table& rows) {
  using N = Native<T>;
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  rows.add("v_add_#", vector_op([](T a, T b) -> T { return a + b; }));
  rows.add("v_mul_#", vector_op([](T a, T b) -> T { return a * b; }));
  rows.add("v_fma_# v_fmac_# v_fmamk_# v_fmaak_#", vector_op([](T a, T b, T c) { return fused(a, b, c); }));
  rows.add("v_min_# v_min_num_#", vector_op([](T a, T b) -> T { return lesser<N>(a, b); }));
  rows.add("v_max_# v_max_num_#", vector_op([](T a, T b) -> T { return greater<N>(a, b); }));
  rows.add("v_minimum_#", vector_op([](T a, T b) -> T { return minimum<N>(a, b); }));
  rows.add("v_maximum_#", vector_op([](T a, T b) -> T { return maximum<N>(a, b); }));
  rows.add("v_trunc_#", vector_op([](T a) -> T { return std::trunc(N(a)); }));
  rows.add("v_ceil_#", vector_op([](T a) -> T { return std::ceil(N(a)); }));
  rows.add("v_floor_#", vector_op([](T a) -> T { return std::floor(N(a)); }));
  rows.add("v_rndne_#", vector_op([](T a) -> T { return std::nearbyint(N(a)); }));
  rows.add("v_fract_#", vector_op([](T a) { return fraction(a); }));
  rows.add("v_ldexp_#", vector_op([](T a, Exponent n) -> T { return std::ldexp(N(a), n); }));
  rows.add("v_frexp_mant_#", vector_op([](T a) -> T { return std::ldexp(N(a), -binary_exponent<N>(a)); }));
  rows.add("v_frexp_exp_i32_# v_frexp_exp_i16_#", vector_op([](T a) -> Exponent { return binary_exponent<N>(a); }));
  rows.add("v_rcp_# v_rcp_iflag_#", vector_op([](T a) { return transcendental(a, [](N x) { return 1 / x; }); }));
  rows.add("v_sqrt_#", vector_op([](T a) { return transcendental(a, [](N x) { return std::sqrt(x); }); }));
  rows.add("v_rsq_#", vector_op([](T a) { return transcendental(a, [](f64 x) { return 1 / std::sqrt(x); }); }));
}

/// Sines and cosines take their angles in turns.
f64 radians(f64 turns) { return 2 * pi * (turns - std::nearbyint(turns)); }

template <typename T>
void add_for_narrow_widths(const Table& rows) {
  rows.add("v_sub_#", vector_op([](T a, T b) -> T { return a - b; }));
  rows.add("v_subrev_#", vector_op([](T a, T b) -> T { return b - a; }));
  rows.add("v_min3_# v_min3_num_#", vector_op([](T a, T b, T c) -> T { return lesser<f32>(lesser<f32>(a, b), c); }));
  rows.add("v_max3_# v_max3_num_#", vector_op([](T a, T b, T c) -> T { return greater<f32>(greater<f32>(a, b), c); }));
  rows.add("v_med3_# v_med3_num_#", vector_op([](T a, T b, T c) -> T { return median<f32>(a, b, c); }));
  rows.add("v_minmax_# v_minmax_num_#",
           vector_op([](T a, T b, T c) -> T { return greater<f32>(lesser<f32>(a, b), c); }));
  rows.add("v_maxmin_# v_maxmin_num_#",
           vector_op([](T a, T b, T c) -> T { return lesser<f32>(greater<f32>(a, b), c); }));
  rows.add("v_minimum3_#", vector_op([](T a, T b, T c) -> T { return minimum<f32>(minimum<f32>(a, b), c); }));
  rows.add("v_maximum3_#", vector_op([](T a, T b, T c) -> T { return maximum<f32>(maximum<f32>(a, b), c); }));
  rows.add("v_exp_#", vector_op([](T a) { return transcendental(a, [](f32 x) { return std::exp2(x); }); }));
  rows.add("v_log_#", vector_op([](T a) { return transcendental(a, [](f32 x) { return std::log2(x); }); }));
  rows.add("v_sin_#", vector_op([](T a) -> T { return std::sin(radians(a)); }));
  rows.add("v_cos_#", vector_op([](T a) -> T { return std::cos(radians(a)); }));
}

/// These round the product too, and flush denormals.
void add_unfused(const Table& rows) {
  rows.add("v_mad_f32 v_mac_f32 v_madmk_f32 v_madak_f32",
           vector_op([](f32 a, f32 b, f32 c) { return flushed(flushed(flushed(a) * flushed(b)) + flushed(c)); }));
  rows.add("v_mad_f16 v_mac_f16 v_madmk_f16 v_madak_f16 v_mad_legacy_f16",
           vector_op([](f16 a, f16 b, f16 c) -> f16 { return f16(a * b) + c; }));
}

}  // namespace

void add_vector_floats(InstructionSet& set) {
  const auto table = [&](std::string_view type = {}) { return Table(set, prepare_vector, type); };
  add_for_all_widths<f16>(table("f16"));
  add_for_all_widths<f32>(table("f32"));
  add_for_all_widths<f64>(table("f64"));
  add_for_narrow_widths<f16>(table("f16"));
  add_for_narrow_widths<f32>(table("f32"));
  add_unfused(table());
  table().add("v_mul_legacy_f32 v_mul_dx9_zero_f32",
              vector_op([](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; }));
  table().add("v_trig_preop_f64", vector_op([](f64 a, u32 segment) { return segment_of_two_over_pi(a, segment); }));
}

}  // namespace vgpu
