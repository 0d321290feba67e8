#pragma once

#include <cmath>
#include <limits>

#include "base/small_float.hpp"

namespace vgpu {

/// The type in which the host computes with a `T`.
template <typename T>
using Native = std::conditional_t<std::is_same_v<T, f64>, f64, f32>;

template <typename T>
constexpr int mantissa_bits = sizeof(T) == 2 ? 10 : std::numeric_limits<Native<T>>::digits - 1;

/// Biased, as it is stored.
template <typename T>
int exponent_field(T value) {
  return field(bits_of(value), mantissa_bits<T>, width_of<T> - 1 - mantissa_bits<T>);
}

template <typename T>
T flushed(T value) {
  return std::fabs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

/// Rounds once. A double holds the exact product of two halves, and enough of the sum.
template <typename T>
T fused(T a, T b, T c) {
  if constexpr (std::is_same_v<T, f16>) {
    return static_cast<f64>(a) * b + c;
  } else {
    return std::fma(a, b, c);
  }
}

/// A number wins over a NaN, and -0 is less than +0.
template <typename T>
T lesser(T a, T b) {
  if (a == b) return from_bits<T>(bits_of(a) | bits_of(b));
  return a < b || std::isnan(b) ? a : b;
}

template <typename T>
T greater(T a, T b) {
  if (a == b) return from_bits<T>(bits_of(a) & bits_of(b));
  return a > b || std::isnan(b) ? a : b;
}

}  // namespace vgpu
