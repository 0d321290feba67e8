#pragma once

#include <atomic>
#include <memory>
#include <shared_mutex>

#include "memory/range_map.hpp"

namespace vgpu {

constexpr u64 page_bytes = 4096;

enum class Access { read, write };

/// Whether the process has these pages.
bool is_mapped(u64 begin, u64 size);

/// Bit N stands for device N.
using DeviceSet = u32;

/// Device addresses that lie side by side in this process too.
struct Window {
  u64 begin = 0;
  u64 size = 0;
  u64 displacement = 0;  ///< Added to a device address, it gives the host's.
  bool writable = false;
  std::shared_ptr<const void> owner;  ///< Keeps the memory while a kernel still holds the window.

  bool allows(u64 address, Access access) const {
    return address - begin < size && (writable || access == Access::read);
  }
};

/// Which addresses the devices of this process may touch, and where they lie. Any other address faults.
class PageTable {
 public:
  void map(const Window& window, DeviceSet devices);
  void unmap(u64 begin, u64 size, DeviceSet devices);
  /// Opens the process's own memory to `devices`, at the same addresses, and closes it to the others.
  void share(u64 begin, u64 size, DeviceSet devices, bool writable);

  /// With XNACK, a device may touch whatever the process may.
  void set_xnack(bool on) { xnack_ = on; }
  bool xnack() const { return xnack_; }

  /// Throws the fault that hardware would report.
  Window window_at(u64 address, int device, Access access) const;
  /// Changes whenever a window may have closed.
  u64 generation() const { return generation_; }

 private:
  struct Entry {
    u64 displacement = 0;
    DeviceSet devices = 0;
    bool writable = false;
    std::shared_ptr<const void> owner;
  };

  mutable std::shared_mutex mutex_;
  RangeMap<Entry> entries_;
  std::atomic<u64> generation_{0};
  std::atomic<bool> xnack_{false};
};

}  // namespace vgpu
