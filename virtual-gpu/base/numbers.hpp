#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace vgpu {

// The names that AMD's manuals give to operand types.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;

/// The unsigned type that is as wide as `T`.
template <typename T>
using Bits = std::conditional_t<sizeof(T) == 8, u64,
                                std::conditional_t<sizeof(T) == 4, u32, std::conditional_t<sizeof(T) == 2, u16, u8>>>;

template <typename T>
constexpr int width_of = 8 * sizeof(T);

template <typename T>
Bits<T> bits_of(T value) {
  Bits<T> bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// Reads the low bits as a `T`.
template <typename T, typename Word>
T from_bits(Word word) {
  const auto bits = static_cast<Bits<T>>(word);
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

constexpr u64 join(u32 low, u32 high) { return u64{high} << 32 | low; }
constexpr u64 ones(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u32 field(u64 value, u32 first, u32 count) { return value >> first & ones(count); }

constexpr i64 sign_extended(u64 value, u32 count) {
  return count == 0 ? 0 : static_cast<i64>(value << (64 - count)) >> (64 - count);
}

constexpr u64 round_up(u64 value, u64 unit) { return (value + unit - 1) / unit * unit; }

}  // namespace vgpu
