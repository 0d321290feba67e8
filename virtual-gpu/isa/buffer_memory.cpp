// The manuals' MUBUF instructions without a format: `data, address, descriptor, offset`.
#include "base/failure.hpp"
#include "execution/registers.hpp"
#include "isa/atomics.hpp"
#include "isa/parts.hpp"
#include "isa/transfers.hpp"

namespace vgpu {
namespace {

/// The addresses of one instruction, before their size is known. They are read first, as a load may overwrite them.
class BufferAccess {
 public:
  BufferAccess(const Wave& wave, const Instruction& in) : wave_(wave) {
    const u32* descriptor = &wave.s[in.operands[2].index];
    const u64 base = join(descriptor[0], field(descriptor[1], 0, 16));
    const u32 common = read_scalar<u32>(wave, in.operands[3]);
    const Lanes* address = &wave.v[in.operands[1].index];
    const auto offset_of = [&](int lane) {
      return (in.has_offset ? address[in.has_index ? 1 : 0][lane] : 0) + in.offset;
    };

    const bool swizzled = field(descriptor[1], 30, 2) != 0;
    const bool adds_lane = field(descriptor[3], 23, 1) != 0;
    if (swizzled != adds_lane || (swizzled && in.has_index))
      throw Unsupported("this kind of buffer is not implemented");
    if (swizzled) {
      // Private memory, where the base and the scalar offset count the bytes of all lanes.
      const auto frame = static_cast<u32>(static_cast<i32>(base + common - wave.scratch) / wave.lanes);
      for_all_lanes(
          [&](int lane) { starts_[lane] = private_address(wave, wave.scratch, lane, frame + offset_of(lane)); });
      room_.fill(~0U);
      return;
    }
    const u64 stride = field(descriptor[1], 16, 14);
    const u64 records = descriptor[2];
    for_all_lanes([&](int lane) {
      const u64 index = in.has_index ? address[0][lane] : 0;
      const u64 offset = u64{common} + offset_of(lane);
      starts_[lane] = base + index * stride + offset;
      room_[lane] = in.has_index && stride != 0 ? (index < records ? ~0U : 0) : records - std::min(records, offset);
    });
  }

  u64 lanes_with_room(u32 bytes) const {
    return wave_.active() & lanes_where([&](int lane) { return room_[lane] >= bytes; });
  }

  void locate(u32 skipped, u32 bytes, Access access, Places& places) const {
    places.lanes = lanes_with_room(skipped + bytes);
    for_all_lanes([&](int lane) { places.addresses[lane] = starts_[lane] + skipped; });
    translate(wave_, places, places.lanes, bytes, access);
  }

  /// Calls `move` with a transfer, its places and the register that it starts at. The range is checked for each word.
  template <typename Move>
  void for_each_piece(const Transfer& whole, Access access, Move move) const {
    const bool in_words = whole.bytes > 4 && lanes_with_room(4) != lanes_with_room(whole.bytes);
    const Transfer& piece = in_words ? transfers[0] : whole;
    for (u32 skipped = 0; skipped < whole.bytes; skipped += piece.bytes) {
      Places places;
      locate(skipped, piece.bytes, access, places);
      move(piece, places, skipped / 4);
    }
  }

 private:
  const Wave& wave_;
  std::array<u64, lane_count> starts_;
  Lanes room_;
};

void buffer_load(Wave& wave, const Instruction& in) {
  const Transfer& whole = transfers[in.parameter];
  BufferAccess(wave, in).for_each_piece(whole, Access::read,
                                        [&](const Transfer& piece, const Places& places, u16 word) {
                                          load(wave, piece, places, in.operands[0].index + word);
                                        });
  if (in.to_lds) load_into_lds(wave, whole, in.operands[0].index, in.offset);
}

void buffer_store(Wave& wave, const Instruction& in) {
  const Transfer& whole = transfers[in.parameter];
  BufferAccess(wave, in).for_each_piece(whole, Access::write,
                                        [&](const Transfer& piece, const Places& places, u16 word) {
                                          store(wave, piece, places, in.operands[0].index + word);
                                        });
}

void buffer_atomic(Wave& wave, const Instruction& in) {
  const Atomic& atomic = atomics()[in.parameter];
  const u16 data = in.operands[0].index;
  Places places;
  BufferAccess(wave, in).locate(0, atomic.bytes, Access::write, places);
  update(wave, atomic, places, data, data + atomic.bytes / 4, in.returns ? std::optional(data) : std::nullopt);
}

void prepare_buffer(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  prepare_memory(set, statement, instruction);
  instruction.has_index = statement.modifiers.take_flag("idxen");
  instruction.has_offset = statement.modifiers.take_flag("offen");
  instruction.to_lds = statement.modifiers.take_flag("lds");
  if (!instruction.to_lds) return;
  const Operand* last = &statement.operands.back();
  instruction.set_operands({Operand::vector(vgpr::converted_sources), last[-2], last[-1], last[0]});
}

}  // namespace

void add_buffer_memory(InstructionSet& set) {
  const Table rows(set, prepare_buffer);
  add_loads(rows, "buffer_load_", buffer_load);
  add_stores(rows, "buffer_store_", buffer_store);
  add_atomics(rows, "buffer_atomic_", buffer_atomic);
}

}  // namespace vgpu
