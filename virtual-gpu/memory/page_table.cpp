#include "memory/page_table.hpp"

#include <mutex>

#include <sys/mman.h>

#include "base/failure.hpp"
#include "base/processor.hpp"

namespace vgpu {

// msync does nothing with this flag, but fails on a range with a hole in it.
bool is_mapped(u64 begin, u64 size) { return msync(reinterpret_cast<void*>(begin), size, MS_ASYNC) == 0; }

void PageTable::map(const Window& window, DeviceSet devices) {
  const std::lock_guard lock(mutex_);
  entries_.update(window.begin, window.begin + window.size, [&](Entry& entry) {
    const DeviceSet earlier = entry.owner == window.owner ? entry.devices : 0;
    entry = {window.displacement, devices | earlier, window.writable, window.owner};
    return true;
  });
  ++generation_;
}

void PageTable::unmap(u64 begin, u64 size, DeviceSet devices) {
  const std::lock_guard lock(mutex_);
  entries_.update(begin, begin + size, [&](Entry& entry) { return (entry.devices &= ~devices) != 0; });
  ++generation_;
}

void PageTable::share(u64 begin, u64 size, DeviceSet devices, bool writable) {
  const std::lock_guard lock(mutex_);
  entries_.update(begin, begin + size, [&](Entry& entry) {
    if (!entry.owner) entry = {0, devices, writable, nullptr};
    return entry.devices != 0;
  });
  ++generation_;
}

Window PageTable::window_at(u64 address, int device, Access access) const {
  if (address >= address_limit) throw QueueError::aperture_violation;
  const std::shared_lock lock(mutex_);
  const auto* range = entries_.find(address);
  if (range != nullptr && field(range->value.devices, device, 1) != 0) {
    const Entry& entry = range->value;
    if (access == Access::write && !entry.writable) throw MemoryFault{address, true};
    return {range->begin, range->end - range->begin, entry.displacement, entry.writable, entry.owner};
  }
  const u64 page = address / page_bytes * page_bytes;
  if (xnack_ && is_mapped(page, page_bytes)) return {page, page_bytes, 0, true, nullptr};
  throw MemoryFault{address};
}

}  // namespace vgpu
