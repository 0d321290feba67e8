#include "queues/events.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "memory/device_memory.hpp"

namespace vgpu {
namespace {

constexpr u64 empty_slot = ~u64{0};

}  // namespace

void Events::use_page(u64* slots) {
  const std::lock_guard lock(mutex_);
  slots_ = slots;
  std::fill_n(slots, slot_count, empty_slot);
}

std::optional<u32> Events::create(Type type, bool resets_itself) {
  const std::lock_guard lock(mutex_);
  const bool has_slot = type == Type::signal || type == Type::debug;
  // The runtime takes an ID of zero for none.
  u32 id = has_slot ? 1 : slot_count;
  for (auto taken = events_.lower_bound(id); taken != events_.end() && taken->first == id; ++taken) ++id;
  if (has_slot && (id >= slot_count || slots_ == nullptr)) return std::nullopt;
  if (has_slot) slots_used_ = std::max(slots_used_, id + 1);
  events_[id] = std::make_shared<Event>(Event{type, resets_itself});
  return id;
}

template <typename Change>
bool Events::change(u32 id, Change apply) {
  const std::lock_guard lock(mutex_);
  const auto found = events_.find(id);
  if (found == events_.end()) return false;
  apply(*found->second);
  return true;
}

bool Events::destroy(u32 id) {
  return change(id, [&](Event& event) {
    event.destroyed = true;
    raise(event);
    events_.erase(id);
  });
}

bool Events::set(u32 id) {
  return change(id, [&](Event& event) { raise(event); });
}

bool Events::reset(u32 id) {
  return change(id, [](Event& event) { event.is_set = false; });
}

void Events::raise(Event& event) {
  event.is_set = !event.resets_itself || event.waiters == 0;
  ++event.age;
  if (event.waiters > 0) changed_.notify_all();
}

Events::Outcome Events::wait(Awaited* awaited, u32 count, bool for_all, u32 milliseconds) {
  struct Watch {
    std::shared_ptr<Event> event;
    u64 age;  ///< Zero if the event had already happened.

    bool happened() const { return event->age != age; }
  };
  std::unique_lock lock(mutex_);
  std::vector<Watch> watches;
  for (u32 i = 0; i < count; ++i) {
    const auto found = events_.find(awaited[i].id);
    if (found == events_.end()) return Outcome::unknown_event;
    Event& event = *found->second;
    const bool missed = event.type == Type::signal && awaited[i].age != 0 && awaited[i].age != event.age;
    watches.push_back({found->second, event.is_set || missed ? 0 : event.age});
    if (event.resets_itself) event.is_set = false;
  }

  for (const Watch& watch : watches) ++watch.event->waiters;
  const bool complete = changed_.wait_for(lock, std::chrono::milliseconds(milliseconds), [&] {
    const size_t happened = std::count_if(watches.begin(), watches.end(), std::mem_fn(&Watch::happened));
    return happened >= (for_all ? count : 1);
  });
  for (const Watch& watch : watches) --watch.event->waiters;

  for (u32 i = 0; complete && i < count; ++i) {
    const Event& event = *watches[i].event;
    if (event.destroyed) return Outcome::unknown_event;
    if (!watches[i].happened()) continue;
    if (event.type == Type::signal && awaited[i].age != 0) awaited[i].age = event.age;
    if (event.type != Type::memory) continue;
    awaited[i].age = event.fault.read_only ? join(0, 1) : join(1, 0);
    awaited[i].address = event.fault.address / page_bytes * page_bytes;
    awaited[i].gpu_id = event.gpu_id;
  }
  return complete ? Outcome::complete : Outcome::timeout;
}

void Events::interrupt() {
  const std::lock_guard lock(mutex_);
  for (u32 id = 0; id < slots_used_; ++id) {
    if (load_acquire(slots_[id]) == empty_slot) continue;
    store_release(slots_[id], empty_slot);
    if (const auto found = events_.find(id); found != events_.end()) raise(*found->second);
  }
}

void Events::report(const MemoryFault& fault, u32 gpu_id) {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, event] : events_) {
    if (event->type != Type::memory) continue;
    event->fault = fault;
    event->gpu_id = gpu_id;
    raise(*event);
  }
}

}  // namespace vgpu
