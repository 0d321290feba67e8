#pragma once

#include "execution/wave.hpp"

namespace vgpu {

/// Where each lane's part of a memory access lies.
struct Places {
  /// Those that take part. An active lane that is missing was out of range: it loads zero, and stores nothing.
  u64 lanes = 0;
  u64 displacement = 0;
  alignas(64) std::array<u64, lane_count> addresses;

  u8* operator[](int lane) const { return reinterpret_cast<u8*>(addresses[lane] + displacement); }
};

/// Turns the device addresses of `lanes` into the host's, or faults.
void translate(const Wave& wave, Places& places, u64 lanes, u32 bytes, Access access);

/// The places of the active lanes in the LDS, `offset` beyond their `addresses`.
void locate_in_lds(const Wave& wave, Places& places, const Lanes& addresses, u32 offset, u32 bytes);

/// Hardware interleaves the lanes' private memory. Kernels cannot tell, so here each lane's lies in one piece.
inline u64 private_address(const Wave& wave, u64 wave_base, int lane, u32 offset) {
  return wave_base + u64{wave.private_bytes} * lane + static_cast<i32>(offset);
}

}  // namespace vgpu
