#pragma once

#include <array>
#include <cstddef>

#include "base/numbers.hpp"

namespace vgpu {

// What the runtime and the command processor share, as hsa.h, hsa_ext_amd.h, amd_hsa_queue.h and amd_hsa_signal.h lay
// it out.

enum class PacketType : u8 { vendor, invalid, dispatch, barrier_and, agent_dispatch, barrier_or };
enum class VendorFormat : u8 { pm4 = 1, barrier_value = 2 };

struct DispatchPacket {
  u16 header;
  u16 dimensions;
  std::array<u16, 4> group;
  std::array<u32, 3> grid;
  u32 private_bytes;
  u32 lds_bytes;
  u64 kernel;
  u64 arguments;
  u64 reserved;
  u64 completion;
};

struct BarrierPacket {
  u64 header;
  std::array<u64, 5> signals;
  u64 reserved;
  u64 completion;
};

struct BarrierValuePacket {
  enum class Condition : u32 { equal, unequal, less, at_least };

  u64 header;
  u64 signal;
  i64 value;
  i64 mask;
  Condition condition;
  std::array<u32, 5> reserved;
  u64 completion;
};

constexpr u64 packet_bytes = 64;
static_assert(sizeof(DispatchPacket) == packet_bytes && sizeof(BarrierPacket) == packet_bytes &&
              sizeof(BarrierValuePacket) == packet_bytes);

struct Signal {
  i64 kind;
  i64 value;
  u64 mailbox;  ///< The address of its event's slot, if it has one.
  u32 event_id;
  u32 reserved;
  u64 start_time;
  u64 end_time;
};

struct QueueDescriptor {
  static constexpr u32 profiles = 1 << 3;
  static constexpr u32 uses_scratch_once = 1 << 4;

  std::array<u64, 16> for_the_host;
  u64 read_index;
  u32 read_index_offset;
  u32 scratch_ring_size;
  std::array<u32, 4> scratch_descriptor;
  std::array<u32, 5> scratch_details;
  u32 properties;
  u64 reserved;
  u64 inactive_signal;
};
static_assert(offsetof(QueueDescriptor, inactive_signal) == 192);

}  // namespace vgpu
