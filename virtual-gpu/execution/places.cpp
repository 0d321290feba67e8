#include "execution/places.hpp"

namespace vgpu {

void translate(const Wave& wave, Places& places, u64 lanes, u32 bytes, Access access) {
  std::array<u64, lane_count>& addresses = places.addresses;
  while (lanes != 0) {
    const int leader = first_lane(lanes);
    const Window& window = wave.memory->window_at(addresses[leader], access);
    const u64 begin = window.begin;
    const u64 last = window.size - bytes;
    const u64 inside = lanes & lanes_where([&](int lane) { return addresses[lane] - begin <= last; });
    if (inside == places.lanes) {
      places.displacement = window.displacement;
      return;
    }
    for_each_lane(inside, [&](int lane) { addresses[lane] += window.displacement; });
    lanes &= ~inside;
    if (!has_lane(inside, leader)) {
      addresses[leader] = reinterpret_cast<u64>(wave.memory->bytes_at(addresses[leader], bytes, access));
      lanes &= lanes - 1;
    }
  }
}

void locate_in_lds(const Wave& wave, Places& places, const Lanes& addresses, u32 offset, u32 bytes) {
  const u32 limit = std::max(wave.lds_bytes + 1, bytes) - bytes;
  places.displacement = reinterpret_cast<u64>(wave.lds);
  places.lanes = wave.active() & lanes_where([&](int lane) {
                   const u32 address = addresses[lane] + offset;
                   places.addresses[lane] = address;
                   return address < limit;
                 });
}

}  // namespace vgpu
