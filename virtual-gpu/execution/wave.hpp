#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>

#include "base/processor.hpp"
#include "decoding/operand.hpp"
#include "execution/lanes.hpp"
#include "memory/device_memory.hpp"

namespace vgpu {

/// The counter by which gfx90a and gfx10 synchronise a whole grid.
struct GridBarrier {
  std::mutex mutex;
  u32 missing = 0;  ///< One less than the waves that have yet to arrive.
  u64 round = 0;
};

/// What waves see of their device, apart from its memory.
struct Hardware {
  Processor processor;
  std::function<void()> interrupt;
  GridBarrier grid_barrier{};
};

struct Wave {
  /// Why the interpreter cannot simply go on to the next instruction.
  enum class Event : u8 { none, jump, barrier, sleep, retry, end };

  Event event = Event::none;
  u8 indexed_operands = 0;  ///< Set by `s_set_gpr_idx_on`: three sources and the destination, from bit 0.
  int lanes = lane_count;
  u64 enabled = all_lanes;  ///< The lanes that exist, less those that DPP leaves out of one instruction.
  u64 jump_target = 0;

  Hardware* hardware = nullptr;
  DeviceMemory* memory = nullptr;
  u8* lds = nullptr;
  u32 lds_bytes = 0;
  u32 private_bytes = 0;  ///< For each lane.
  u64 scratch = 0;        ///< The address of the first lane's private memory.
  u32 mode = 0;
  u32 compute_unit = 0;
  std::optional<u64> grid_round;  ///< The one that it waits to see end.

  std::array<u32, sgpr::count> s{};
  std::array<Lanes, vgpr::count> v;  ///< Not cleared, as on hardware, and so only the used ones take memory.

  u64 pair(u16 index) const { return join(s[index], s[index + 1]); }

  void set_pair(u16 index, u64 value) {
    s[index] = value;
    s[index + 1] = value >> 32;
  }

  u64 active() const { return pair(sgpr::exec) & enabled; }
  bool scc() const { return s[sgpr::scc] != 0; }
  void set_scc(bool value) { s[sgpr::scc] = value ? 1 : 0; }

  void jump(u64 address) {
    jump_target = address;
    event = Event::jump;
  }
};

}  // namespace vgpu
