#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/failure.hpp"

namespace vgpu {

/// The driver's events, on which the runtime's threads sleep until a device interrupts.
class Events {
 public:
  enum class Type : u32 { signal = 0, debug = 5, memory = 8 };

  /// The driver's `kfd_event_data`.
  struct Awaited {
    u64 age;  ///< For a signal event; a memory event has two flags here, for a missing and a read-only page.
    u64 more_flags;
    u64 address;
    u32 gpu_id;
    u32 error_type;
    u64 extension;
    u32 id;
    u32 padding;
  };

  static constexpr u32 slot_count = 4096;

  /// A device reports a signal event by writing to its slot in this page, and then interrupting.
  void use_page(u64* slots);
  /// The ID of a signal event is its slot. Nothing if they have run out.
  std::optional<u32> create(Type type, bool resets_itself);

  /// These are false for an unknown event.
  bool destroy(u32 id);
  bool set(u32 id);
  bool reset(u32 id);

  enum class Outcome { complete, timeout, unknown_event };
  Outcome wait(Awaited* awaited, u32 count, bool for_all, u32 milliseconds);

  void interrupt();
  void report(const MemoryFault& fault, u32 gpu_id);

 private:
  struct Event {
    Type type;
    bool resets_itself;
    bool is_set = false;
    bool destroyed = false;
    u64 age = 1;  ///< Grows each time that it is set.
    int waiters = 0;
    MemoryFault fault{};
    u32 gpu_id = 0;
  };

  template <typename Change>
  bool change(u32 id, Change apply);
  void raise(Event& event);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<u32, std::shared_ptr<Event>> events_;
  u64* slots_ = nullptr;
  u32 slots_used_ = 0;
};

}  // namespace vgpu
