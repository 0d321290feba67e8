#include "memory/device_memory.hpp"

#include "base/failure.hpp"

namespace vgpu {

void DeviceMemory::refresh() {
  const u64 generation = table_.generation();
  if (generation != generation_) recent_.fill({});
  generation_ = generation;
}

u8* DeviceMemory::bytes_at(u64 address, u64 size, Access access) {
  const u64 displacement = window_at(address, access).displacement;
  if (size > 1 && window_at(address + size - 1, access).displacement != displacement) {
    throw Unsupported("the access at " + hex(address) + " spans two buffers");
  }
  return reinterpret_cast<u8*>(address + displacement);
}

void DeviceMemory::copy(u64 to, u64 from, u64 size) {
  const auto room_at = [&](u64 address, Access access) {
    const Window& window = window_at(address, access);
    return window.begin + window.size - address;
  };
  while (size > 0) {
    const u64 part = std::min({size, room_at(from, Access::read), room_at(to, Access::write)});
    std::memmove(bytes_at(to, part, Access::write), bytes_at(from, part, Access::read), part);
    to += part;
    from += part;
    size -= part;
  }
}

}  // namespace vgpu
