// /dev/kfd: events.
#include "driver/machine.hpp"

namespace vgpu {
namespace {

struct NewEvent {
  u64 page;  ///< The first call passes the handle of the buffer that holds the slots.
  u32 trigger;
  Events::Type type;
  u32 resets_itself, node, id, slot;
};

void create_event(Machine& machine, NewEvent& event) {
  if (const auto page = machine.allocations.find(event.page); page != machine.allocations.end()) {
    const Window& window = page->second.window;
    machine.events.use_page(reinterpret_cast<u64*>(window.begin + window.displacement));
  }
  const std::optional<u32> id = machine.events.create(event.type, event.resets_itself != 0);
  if (!id) refuse(ENOSPC);
  event.id = event.slot = event.trigger = *id;
  event.page = *id < Events::slot_count ? page_bytes : 0;
}

template <bool (Events::*Change)(u32)>
void change_event(Machine& machine, void* id) {
  if (!(machine.events.*Change)(*static_cast<u32*>(id))) refuse(EINVAL);
}

struct Wait {
  Events::Awaited* events;
  u32 count, for_all, milliseconds;
  Events::Outcome outcome;
};

void wait_for_events(Machine& machine, Wait& request) {
  request.outcome = machine.events.wait(request.events, request.count, request.for_all != 0, request.milliseconds);
  if (request.outcome == Events::Outcome::unknown_event) refuse(EIO);
}

}  // namespace

std::vector<Call> event_calls() {
  return {
      {0x08, with_arguments<create_event>},           {0x09, change_event<&Events::destroy>, false},
      {0x0a, change_event<&Events::set>, false},      {0x0b, change_event<&Events::reset>, false},
      {0x0c, with_arguments<wait_for_events>, false},
  };
}

}  // namespace vgpu
