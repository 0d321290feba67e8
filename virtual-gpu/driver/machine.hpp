#pragma once

#include <map>
#include <mutex>

#include "driver/buffer.hpp"
#include "driver/options.hpp"
#include "queues/queue.hpp"

namespace vgpu {

/// What the kernel would know of this process.
struct Machine {
  /// A handle's buffer or, for the user's own memory, just its place.
  struct Allocation {
    std::shared_ptr<Buffer> buffer;
    Window window;
    u64* charged_to = nullptr;
    bool mapped_by_runtime = false;
  };

  /// What the runtime has set for a range of the process's own memory.
  struct SharedRange {
    static constexpr u32 nowhere = ~0U;

    u32 preferred = nowhere;
    u32 prefetched = nowhere;
    u32 flags = 3;  ///< Open to the host, and coherent.
    u32 granularity = 9;
    DeviceSet devices = 0;
    DeviceSet in_place = 0;
  };

  struct Card {
    std::shared_ptr<Buffer> doorbells;
    std::unique_ptr<Device> device;  ///< From its first queue on.
    u64 vram_used = 0;
  };

  explicit Machine(Options given);

  /// Refuses an unknown ID.
  size_t device_of(u32 gpu_id) const;
  DeviceSet all_devices() const { return ones(cards.size()); }

  const Options options;
  BackingFile file;
  PageTable pages;
  Events events;

  /// Guards all below.
  std::mutex mutex;
  std::vector<Card> cards;
  std::map<u64, Allocation> allocations;
  u64 last_handle = 0;
  std::map<u32, Allocation> graphics_buffers;
  RangeMap<SharedRange> shared_ranges;
  std::map<u32, std::unique_ptr<Queue>> queues;
};

/// A row of a table of ioctls. It throws through `refuse` to fail.
struct Call {
  u32 number;  ///< The request's low byte. Its size field varies between releases.
  void (*run)(Machine&, void* arguments);
  bool locks = true;
};

template <typename Arguments>
Arguments* arguments_of(void (*)(Machine&, Arguments&));

template <auto Function>
void with_arguments(Machine& machine, void* arguments) {
  Function(machine, *static_cast<decltype(arguments_of(Function))>(arguments));
}

inline void succeed(Machine& /*machine*/, void* /*arguments*/) {}

// The structures in these files are those of Linux's kfd_ioctl.h, drm.h and amdgpu_drm.h, as far as they are used.
std::vector<Call> process_calls();
std::vector<Call> memory_calls();
std::vector<Call> shared_memory_calls();
std::vector<Call> event_calls();
std::vector<Call> queue_calls();
std::vector<Call> graphics_calls();

}  // namespace vgpu
