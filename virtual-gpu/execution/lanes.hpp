#pragma once

#include <array>

#include "base/numbers.hpp"

namespace vgpu {

/// A wave of 32 has the same registers, with the upper lanes never active. Loops of one fixed length vectorise best.
constexpr int lane_count = 64;
constexpr u64 all_lanes = ~u64{0};

/// One vector register.
struct alignas(64) Lanes : std::array<u32, lane_count> {};

/// Looking a bit up vectorises on every CPU, whereas shifting by the lane's number needs AVX2.
inline constexpr std::array<u32, 32> lane_bits = [] {
  std::array<u32, 32> bits{};
  for (size_t lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
  return bits;
}();

inline bool has_lane(u64 mask, int lane) { return (mask >> lane & 1) != 0; }
inline int first_lane(u64 mask) { return __builtin_ctzll(mask); }

/// Here and below, the work for one lane must not depend on that for another.
template <typename Work>
void for_all_lanes(Work work) {
#pragma GCC ivdep
  for (int lane = 0; lane < lane_count; ++lane) work(lane);
}

/// Passes each lane with whether `mask` has it.
template <typename Work>
void for_all_lanes(u64 mask, Work work) {
  for (int first = 0; first < lane_count; first += 32) {
    const u32 half = mask >> first;
#pragma GCC ivdep
    for (int i = 0; i < 32; ++i) work(first + i, (half & lane_bits[i]) != 0);
  }
}

template <typename Test>
u64 lanes_where(Test holds) {
  u64 mask = 0;
  for (int first = 0; first < lane_count; first += 32) {
    u32 half = 0;
#pragma GCC ivdep
    for (int i = 0; i < 32; ++i) half |= -static_cast<u32>(holds(first + i)) & lane_bits[i];
    mask |= u64{half} << first;
  }
  return mask;
}

/// Only the lanes of `mask`, in order.
template <typename Work>
void for_each_lane(u64 mask, Work work) {
  if (mask == all_lanes) {
#pragma GCC unroll 4
    for (int lane = 0; lane < lane_count; ++lane) work(lane);
  } else {
    for (; mask != 0; mask &= mask - 1) work(first_lane(mask));
  }
}

}  // namespace vgpu
