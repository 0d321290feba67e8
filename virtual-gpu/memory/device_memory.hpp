#pragma once

#include <algorithm>
#include <array>

#include "memory/page_table.hpp"

namespace vgpu {

/// Memory as one device sees it, for one thread. It remembers recent windows, as a TLB does.
class DeviceMemory {
 public:
  DeviceMemory(const PageTable& table, int device) : table_(table), device_(device) {}

  /// Forgets the windows that may have closed. Due before each piece of work.
  void refresh();

  /// The result lasts until the next call.
  const Window& window_at(u64 address, Access access) {
    for (const Window& window : recent_) {
      if (window.allows(address, access)) return window;
    }
    return recent_[oldest_++ % recent_.size()] = table_.window_at(address, device_, access);
  }

  u8* bytes_at(u64 address, u64 size, Access access);

  template <typename T>
  const T& read(u64 address) {
    return *reinterpret_cast<const T*>(bytes_at(address, sizeof(T), Access::read));
  }

  template <typename T>
  T& at(u64 address) {
    return *reinterpret_cast<T*>(bytes_at(address, sizeof(T), Access::write));
  }

  void copy(u64 to, u64 from, u64 size);

 private:
  const PageTable& table_;
  int device_;
  u64 generation_ = 0;
  std::array<Window, 8> recent_;
  size_t oldest_ = 0;
};

/// For words that the host writes or reads while the device runs.
template <typename T>
T load_acquire(const T& word) {
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

template <typename T, typename Value>
void store_release(T& word, Value value) {
  __atomic_store_n(&word, static_cast<T>(value), __ATOMIC_RELEASE);
}

}  // namespace vgpu
