// /dev/kfd: shared virtual memory, by which pinned and managed memory reach the devices. Nothing ever migrates.
#include "driver/machine.hpp"

namespace vgpu {
namespace {

using SharedRange = Machine::SharedRange;

struct Attribute {
  enum class Type : u32 {
    preferred,
    prefetched,
    access,
    access_in_place,
    no_access,
    set_flags,
    clear_flags,
    granularity
  };

  Type type;
  u32 value;
};

using Type = Attribute::Type;

/// The attributes follow it.
struct Request {
  u64 begin, bytes;
  u32 gets, count;

  Attribute& operator[](u32 index) { return reinterpret_cast<Attribute*>(this + 1)[index]; }
};

constexpr u32 read_only = 8;

bool is_about_access(Type type) {
  return type == Type::access || type == Type::access_in_place || type == Type::no_access;
}

void set(const Machine& machine, SharedRange& range, const Attribute& attribute) {
  if (is_about_access(attribute.type)) {
    const DeviceSet device = 1U << machine.device_of(attribute.value);
    range.devices = (range.devices & ~device) | (attribute.type == Type::no_access ? 0 : device);
    range.in_place = (range.in_place & ~device) | (attribute.type == Type::access_in_place ? device : 0);
  }
  if (attribute.type == Type::preferred) range.preferred = attribute.value;
  if (attribute.type == Type::prefetched) range.prefetched = attribute.value;
  if (attribute.type == Type::set_flags) range.flags |= attribute.value;
  if (attribute.type == Type::clear_flags) range.flags &= ~attribute.value;
  if (attribute.type == Type::granularity) range.granularity = attribute.value;
}

/// What holds for both.
SharedRange common(const SharedRange& a, const SharedRange& b) {
  const auto agreed = [](u32 first, u32 second) { return first == second ? first : SharedRange::nowhere; };
  return {agreed(a.preferred, b.preferred),
          agreed(a.prefetched, b.prefetched),
          a.flags & b.flags,
          std::min(a.granularity, b.granularity),
          a.devices & b.devices,
          a.in_place & b.in_place};
}

void get(const Machine& machine, const SharedRange& range, Attribute& attribute) {
  if (is_about_access(attribute.type)) {
    const DeviceSet device = 1U << machine.device_of(attribute.value);
    attribute.type = (range.in_place & device) != 0  ? Type::access_in_place
                     : (range.devices & device) != 0 ? Type::access
                                                     : Type::no_access;
  }
  if (attribute.type == Type::preferred) attribute.value = range.preferred;
  if (attribute.type == Type::prefetched) attribute.value = range.prefetched;
  if (attribute.type == Type::set_flags) attribute.value = range.flags;
  if (attribute.type == Type::clear_flags) attribute.value = ~range.flags;
  if (attribute.type == Type::granularity) attribute.value = range.granularity;
}

void set_or_get_attributes(Machine& machine, Request& request) {
  const u64 end = request.begin + request.bytes;
  if (request.bytes == 0 || !is_mapped(request.begin, request.bytes)) refuse(EFAULT);
  std::optional<SharedRange> whole;
  machine.shared_ranges.update(request.begin, end, [&](SharedRange& range) {
    for (u32 i = 0; request.gets == 0 && i < request.count; ++i) set(machine, range, request[i]);
    whole = common(whole.value_or(range), range);
    return true;
  });
  for (u32 i = 0; request.gets != 0 && i < request.count; ++i) get(machine, *whole, request[i]);
  for (u64 address = request.begin; request.gets == 0 && address < end;) {
    const auto& part = *machine.shared_ranges.find(address);
    machine.pages.share(part.begin, part.end - part.begin, part.value.devices, (part.value.flags & read_only) == 0);
    address = part.end;
  }
}

}  // namespace

std::vector<Call> shared_memory_calls() { return {{0x20, with_arguments<set_or_get_attributes>}}; }

}  // namespace vgpu
