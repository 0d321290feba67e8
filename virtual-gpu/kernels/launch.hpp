#pragma once

#include <array>

#include "execution/wave.hpp"

namespace vgpu {

using Triple = std::array<u32, 3>;

/// What the compiler says of a kernel, as LLVM's "User Guide for AMDGPU Backend" lays it out.
struct KernelDescriptor {
  u32 fixed_lds_bytes;
  u32 fixed_private_bytes;
  u64 argument_bytes;
  i64 entry_offset;
  std::array<u32, 5> reserved;
  u32 rsrc3;
  u32 rsrc1;
  u32 rsrc2;
  u16 properties;
  u16 preload;
  u32 unused;

  int lanes() const { return field(properties, 10, 1) != 0 ? 32 : 64; }
  u32 preloaded_words() const { return field(preload, 0, 7); }
};
static_assert(sizeof(KernelDescriptor) == 64);

/// The private memory that the runtime has given a queue.
struct Scratch {
  std::array<u32, 4> descriptor{};
  u32 wave_bytes = 0;
  u32 waves = 0;

  u64 base() const { return join(descriptor[0], field(descriptor[1], 0, 16)); }
};

/// One run of a kernel. Addresses are the device's.
struct Launch {
  KernelDescriptor kernel{};
  u64 kernel_address = 0;
  Triple grid{};  ///< In work-items, so the last group of each dimension may be smaller.
  Triple group{};
  u32 lds_bytes = 0;
  u32 private_bytes = 0;
  u64 arguments = 0;
  u64 packet = 0;
  u64 queue = 0;
  u64 dispatch_id = 0;
  Scratch scratch;

  /// A kernel that has its arguments preloaded starts with 256 bytes for firmware that cannot do so.
  u64 entry() const { return kernel_address + kernel.entry_offset + (kernel.preloaded_words() > 0 ? 256 : 0); }
  u32 groups_along(int axis) const { return (u64{grid[axis]} + group[axis] - 1) / group[axis]; }
  u64 groups() const { return u64{groups_along(0)} * groups_along(1) * groups_along(2); }
  u32 waves_in(const Triple& size) const { return (size[0] * size[1] * size[2] + kernel.lanes() - 1) / kernel.lanes(); }
};

/// Which wave of a launch this is.
struct WavePlace {
  Triple group_id;
  Triple group_size;
  u32 index_in_group;
  u32 slot;  ///< Among the waves that are resident at once.
};

/// Sets the registers that a kernel expects at its entry.
void start_wave(Wave& wave, const Launch& launch, const WavePlace& place);

}  // namespace vgpu
