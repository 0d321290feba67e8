// A division is a sequence: scale both operands away from overflow and denormals, refine a reciprocal, undo the
// scaling in the last multiply-add, and then put the special cases right. Each step is modelled, so that the
// compiler's sequence is what computes the quotient.
#include "execution/vector_formula.hpp"
#include "isa/float_arithmetic.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

template <typename T>
constexpr int scale_exponent = sizeof(T) == 4 ? 64 : 128;

/// Has more range and more digits than `T`.
template <typename T>
using Wider = std::conditional_t<sizeof(T) == 4, f64, long double>;

/// `value` is one of the other two. The flag says that the quotient is scaled too.
template <typename T>
Flagged<T> scaled_operand(T value, T denominator, T numerator) {
  constexpr int near_overflow = sizeof(T) == 4 ? 96 : 768;
  constexpr int tiny_numerator = sizeof(T) == 4 ? 23 : 53;
  constexpr T smallest = std::numeric_limits<T>::min();
  constexpr T up = sizeof(T) == 4 ? 0x1p64 : 0x1p128;
  const T size = std::fabs(denominator);
  const bool tiny_reciprocal = size > 1 / smallest;
  const bool tiny_quotient = std::fabs(numerator) < size * Wider<T>{smallest};

  if (numerator == 0 || denominator == 0) return {std::numeric_limits<T>::quiet_NaN(), false};
  if (exponent_field(numerator) - exponent_field(denominator) >= near_overflow) {
    return {value == denominator ? value * up : value, true};
  }
  if (size < smallest) return {value * up, false};
  if (tiny_reciprocal && tiny_quotient) return {value == denominator ? value / up : value, true};
  if (tiny_reciprocal) return {value / up, false};
  if (tiny_quotient) return {value == numerator ? value * up : value, true};
  return {exponent_field(numerator) <= tiny_numerator ? value * up : value, false};
}

/// `c` is the quotient so far, whose size shows which way it was scaled.
template <typename T>
T last_step(T a, T b, T c, bool scaled) {
  if (!scaled) return std::fma(a, b, c);
  const Wider<T> quotient = std::fma(Wider<T>{a}, Wider<T>{b}, Wider<T>{c});
  return std::ldexp(quotient, std::fabs(c) >= 2 ? scale_exponent<T> : -scale_exponent<T>);
}

template <typename T>
T fixed_up(T quotient, T denominator, T numerator) {
  const auto is_ordinary = [](T value) { return std::isfinite(value) && value != 0; };
  if (!is_ordinary(denominator) || !is_ordinary(numerator)) return numerator / denominator;
  const T sign = std::signbit(denominator) == std::signbit(numerator) ? 1 : -1;
  constexpr int underflow = sizeof(T) == 4 ? -150 : -1075;
  if (exponent_field(numerator) - exponent_field(denominator) < underflow) return sign * 0;
  // Only a quotient that overflowed on the way can be a NaN here.
  return sign * (std::isnan(quotient) ? std::numeric_limits<T>::infinity() : std::fabs(quotient));
}

template <typename T>
void add_steps(const Table& rows) {
  rows.add("v_div_scale_#", vector_op([](T a, T below, T above) { return scaled_operand(a, below, above); }));
  rows.add("v_div_fmas_#", vector_op([](T a, T b, T c, Condition vcc) { return last_step(a, b, c, vcc.value != 0); }));
  rows.add("v_div_fixup_#", vector_op([](T quotient, T below, T above) { return fixed_up(quotient, below, above); }));
}

}  // namespace

void add_division(InstructionSet& set) {
  add_steps<f32>(Table(set, prepare_vector, "f32"));
  add_steps<f64>(Table(set, prepare_vector, "f64"));
  Table(set, prepare_vector)
      .add("v_div_fixup_f16 v_div_fixup_legacy_f16",
           vector_op([](f16 quotient, f16 below, f16 above) -> f16 { return fixed_up<f32>(quotient, below, above); }));
}

}  // namespace vgpu
