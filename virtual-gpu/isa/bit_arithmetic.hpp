#pragma once

#include "base/numbers.hpp"

namespace vgpu {

// What scalar and vector instructions share. A search that finds nothing gives -1.

template <typename T>
u32 leading_zeros(T value) {
  return value == 0 ? ~0U : __builtin_clzll(value) - (64 - width_of<T>);
}

template <typename T>
u32 trailing_zeros(T value) {
  return value == 0 ? ~0U : __builtin_ctzll(value);
}

/// How many bits at the top equal the sign.
template <typename T>
u32 leading_signs(T value) {
  return leading_zeros<Bits<T>>(value < 0 ? ~value : value);
}

inline u32 population(u64 value) { return __builtin_popcountll(value); }

template <typename T>
T reversed(T value) {
  T result = 0;
  for (int bit = 0; bit < width_of<T>; ++bit) result |= (value >> bit & 1) << (width_of<T> - 1 - bit);
  return result;
}

/// Only the low bits of a shift's amount count.
template <typename T>
T shifted_left(T value, u32 amount) {
  return static_cast<Bits<T>>(value) << amount % width_of<T>;
}

template <typename T>
T shifted_right(T value, u32 amount) {
  return value >> amount % width_of<T>;
}

template <typename T>
T extracted(T value, u32 first, u32 count) {
  const T shifted = shifted_right(value, first);
  if (count >= width_of<T>) return shifted;
  return std::is_signed_v<T> ? sign_extended(shifted, count) : shifted & ones(count);
}

}  // namespace vgpu
