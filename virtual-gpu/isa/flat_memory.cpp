// The manuals' FLAT, GLOBAL and SCRATCH instructions.
#include "base/failure.hpp"
#include "execution/registers.hpp"
#include "isa/atomics.hpp"
#include "isa/parts.hpp"
#include "isa/transfers.hpp"

namespace vgpu {
namespace {

using Kind = Operand::Kind;

/// Takes the vector and the scalar part of the address.
using Locator = void (*)(const Wave&, const Instruction&, const Operand&, const Operand&, u32, Access, Places&);

void add_up(const Wave& wave, const Instruction& in, const Operand& vector, const Operand& scalar, Places& places) {
  const Lanes* parts = &wave.v[vector.index];
  places.lanes = wave.active();
  if (scalar.kind == Kind::scalar) {
    const u64 base = wave.pair(scalar.index) + in.offset;
    for_all_lanes([&](int lane) { places.addresses[lane] = base + parts[0][lane]; });
  } else {
    const i64 offset = in.offset;
    for_all_lanes([&](int lane) { places.addresses[lane] = join(parts[0][lane], parts[1][lane]) + offset; });
  }
}

void locate_global(const Wave& wave, const Instruction& in, const Operand& vector, const Operand& scalar, u32 bytes,
                   Access access, Places& places) {
  add_up(wave, in, vector, scalar, places);
  translate(wave, places, places.lanes, bytes, access);
}

void locate_flat(const Wave& wave, const Instruction& in, const Operand& vector, const Operand& /*scalar*/, u32 bytes,
                 Access access, Places& places) {
  add_up(wave, in, vector, {}, places);
  const auto within = [&](u64 aperture) {
    return places.lanes & lanes_where([&](int lane) { return wave.v[vector.index + 1][lane] == aperture >> 32; });
  };
  for_each_lane(within(private_aperture), [&](int lane) {
    places.addresses[lane] = private_address(wave, wave.pair(sgpr::flat_scratch), lane, places.addresses[lane]);
  });
  const u64 local = within(lds_aperture);
  for_each_lane(local, [&](int lane) {
    const u32 offset = places.addresses[lane];
    if (u64{offset} + bytes > wave.lds_bytes) throw QueueError::aperture_violation;
    places.addresses[lane] = reinterpret_cast<u64>(wave.lds + offset);
  });
  translate(wave, places, places.lanes & ~local, bytes, access);
}

void locate_scratch(const Wave& wave, const Instruction& in, const Operand& vector, const Operand& scalar, u32 bytes,
                    Access access, Places& places) {
  const Source<u32> offsets(wave, vector);
  const u32 common = read_scalar<u32>(wave, scalar) + in.offset;
  const u64 base = wave.pair(sgpr::flat_scratch);
  places.lanes = wave.active();
  for_all_lanes([&](int lane) { places.addresses[lane] = private_address(wave, base, lane, offsets[lane] + common); });
  translate(wave, places, places.lanes, bytes, access);
}

/// `destination, address, base`
template <Locator Locate>
void flat_load(Wave& wave, const Instruction& in) {
  const Transfer& transfer = transfers[in.parameter];
  Places places;
  Locate(wave, in, in.operands[1], in.operands[2], transfer.bytes, Access::read, places);
  load(wave, transfer, places, in.operands[0].index);
}

/// `address, data, base`
template <Locator Locate>
void flat_store(Wave& wave, const Instruction& in) {
  const Transfer& transfer = transfers[in.parameter];
  Places places;
  Locate(wave, in, in.operands[0], in.operands[2], transfer.bytes, Access::write, places);
  store(wave, transfer, places, in.operands[1].index);
}

/// `[destination,] address, data, base`
template <Locator Locate>
void flat_atomic(Wave& wave, const Instruction& in) {
  const Atomic& atomic = atomics()[in.parameter];
  const Operand* operands = &in.operands[in.returns ? 1 : 0];
  Places places;
  Locate(wave, in, operands[0], operands[2], atomic.bytes, Access::write, places);
  update(wave, atomic, places, operands[1].index, operands[1].index + atomic.bytes / 4,
         in.returns ? std::optional(in.operands[0].index) : std::nullopt);
}

/// `address, base`
void global_load_into_lds(Wave& wave, const Instruction& in) {
  const Transfer& transfer = transfers[in.parameter];
  Places places;
  locate_global(wave, in, in.operands[0], in.operands[1], transfer.bytes, Access::read, places);
  load(wave, transfer, places, vgpr::converted_sources);
  load_into_lds(wave, transfer, vgpr::converted_sources, in.offset);
}

template <Locator Locate>
void add_segment(const Table& rows, const std::string& segment) {
  add_loads(rows, segment + "_load_", flat_load<Locate>);
  add_stores(rows, segment + "_store_", flat_store<Locate>);
  add_atomics(rows, segment + "_atomic_", flat_atomic<Locate>);
}

}  // namespace

void add_flat_memory(InstructionSet& set) {
  const Table rows(set, prepare_memory);
  add_segment<locate_flat>(rows, "flat");
  add_segment<locate_global>(rows, "global");
  add_segment<locate_scratch>(rows, "scratch");
  add_loads(rows, "global_load_lds_", global_load_into_lds);
}

}  // namespace vgpu
