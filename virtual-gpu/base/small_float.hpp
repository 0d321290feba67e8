#pragma once

#include "base/numbers.hpp"

namespace vgpu {

/// A floating-point format of at most 16 bits.
struct FloatFormat {
  enum class Specials {
    ieee,
    one_nan,        ///< No infinity, and only the largest code is a NaN: OCP's E4M3.
    unsigned_zero,  ///< No infinity, and the code of -0 is the NaN: gfx942's 8-bit formats.
  };
  enum class Rounding { nearest_even, toward_zero };

  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials = Specials::ieee;

  f32 decode(u32 code) const;
  u32 encode(f64 value, Rounding rounding = Rounding::nearest_even) const;
};

inline constexpr FloatFormat half_format{5, 10, 15};
inline constexpr FloatFormat bfloat_format{8, 7, 127};
inline constexpr FloatFormat ocp_fp8_format{4, 3, 7, FloatFormat::Specials::one_nan};
inline constexpr FloatFormat ocp_bf8_format{5, 2, 15};
inline constexpr FloatFormat gfx942_fp8_format{4, 3, 8, FloatFormat::Specials::unsigned_zero};
inline constexpr FloatFormat gfx942_bf8_format{5, 2, 16, FloatFormat::Specials::unsigned_zero};

/// Converts implicitly, so that a table's formula reads the same for every width.
template <typename Code, const FloatFormat& Format>
class SmallFloat {
 public:
  SmallFloat() = default;
  SmallFloat(f64 value) : code_(Format.encode(value)) {}
  operator f32() const { return Format.decode(code_); }

 private:
  Code code_;
};

using f16 = SmallFloat<u16, half_format>;
using bf16 = SmallFloat<u16, bfloat_format>;

}  // namespace vgpu
