#include "base/small_float.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vgpu {
namespace {

using Specials = FloatFormat::Specials;

f64 power_of_two(int exponent) { return from_bits<f64>(static_cast<u64>(exponent + 1023) << 52); }

u32 sign_bit(const FloatFormat& format) { return 1U << (format.exponent_bits + format.mantissa_bits); }

u32 largest_finite(const FloatFormat& format) {
  if (format.specials == Specials::ieee) return sign_bit(format) - (1U << format.mantissa_bits) - 1;
  return sign_bit(format) - (format.specials == Specials::one_nan ? 2 : 1);
}

}  // namespace

f32 FloatFormat::decode(u32 code) const {
  const u32 magnitude = code & (sign_bit(*this) - 1);
  const f32 sign = (code & sign_bit(*this)) != 0 ? -1 : 1;
  if (specials == Specials::unsigned_zero && magnitude == 0 && sign < 0) return std::numeric_limits<f32>::quiet_NaN();
  if (magnitude > largest_finite(*this)) {
    const bool infinite = specials == Specials::ieee && magnitude == largest_finite(*this) + 1;
    return std::copysign(infinite ? HUGE_VALF : std::numeric_limits<f32>::quiet_NaN(), sign);
  }
  const u32 exponent = std::max(magnitude >> mantissa_bits, 1U);
  const u32 significand = magnitude - ((exponent - 1) << mantissa_bits);
  return sign * static_cast<f32>(significand * power_of_two(static_cast<int>(exponent) - bias - mantissa_bits));
}

u32 FloatFormat::encode(f64 value, Rounding rounding) const {
  const u32 sign = std::signbit(value) ? sign_bit(*this) : 0;
  // One past the largest number lies infinity, or the NaN of a format that has no infinity.
  const u32 overflow = largest_finite(*this) + 1;
  if (std::isnan(value) && specials == Specials::ieee) return sign | overflow | 1U << (mantissa_bits - 1);
  if (!std::isfinite(value)) return sign | overflow;

  const int exponent = std::max(static_cast<int>(field(bits_of(value), 52, 11)) - 1023, 1 - bias);
  const f64 scaled = std::fabs(value) * power_of_two(mantissa_bits - exponent);
  const bool truncate = rounding == Rounding::toward_zero;
  // The significand's leading one, and any carry from rounding, add to the exponent field.
  const u32 code = (static_cast<u32>(exponent + bias - 1) << mantissa_bits) +
                   static_cast<u32>(truncate ? scaled : std::nearbyint(scaled));
  if (code == 0 && specials == Specials::unsigned_zero) return 0;
  return sign | std::min(code, truncate ? overflow - 1 : overflow);
}

}  // namespace vgpu
