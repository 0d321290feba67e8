// The manuals' SMEM instructions: `data, base, offset`. The rows' parameter is the size in bytes, or an atomic's
// number.
#include "execution/registers.hpp"
#include "isa/atomics.hpp"
#include "isa/transfers.hpp"

namespace vgpu {
namespace {

/// A register's offset is unsigned, and a constant one may be negative.
i64 offset_of(const Wave& wave, const Instruction& in) {
  const Operand& offset = in.operands[2];
  return in.offset + (offset.kind == Operand::Kind::scalar ? wave.s[offset.index] : static_cast<i64>(offset.value));
}

u64 address_of(const Wave& wave, const Instruction& in) {
  return wave.pair(in.operands[1].index) + offset_of(wave, in);
}

/// Words are read one by one, so a load may end in another buffer.
void load_scalar_words(Wave& wave, const Instruction& in, u64 address, u64 room) {
  std::array<u32, 16> words{};
  for (u64 i = 0; i < std::min<u64>(in.parameter, room) / 4; ++i) {
    words[i] = load_acquire(wave.memory->read<u32>(address / 4 * 4 + 4 * i));
  }
  if (in.operands[0].is_register()) std::copy_n(words.begin(), in.parameter / 4, &wave.s[in.operands[0].index]);
}

void scalar_load(Wave& wave, const Instruction& in) { load_scalar_words(wave, in, address_of(wave, in), in.parameter); }

void scalar_buffer_load(Wave& wave, const Instruction& in) {
  const u16 descriptor = in.operands[1].index;
  const u64 size = u64{wave.s[descriptor + 2]} * std::max(field(wave.s[descriptor + 1], 16, 14), 1U);
  const u64 offset = offset_of(wave, in);
  load_scalar_words(wave, in, (wave.pair(descriptor) & ones(48)) + offset, size - std::min(size, offset));
}

template <typename T>
void short_scalar_load(Wave& wave, const Instruction& in) {
  write_scalar<u32>(wave, in.operands[0], wave.memory->read<T>(address_of(wave, in)));
}

void scalar_store(Wave& wave, const Instruction& in) {
  u8* place = wave.memory->bytes_at(address_of(wave, in) / 4 * 4, in.parameter, Access::write);
  std::memcpy(place, &wave.s[in.operands[0].index], in.parameter);
}

void scalar_atomic(Wave& wave, const Instruction& in) {
  const Atomic& atomic = atomics()[in.parameter];
  const u16 data = in.operands[0].index;
  u8* place = wave.memory->bytes_at(address_of(wave, in), atomic.bytes, Access::write);
  const u64 old = update(atomic, place, wave.pair(data), wave.pair(data + atomic.bytes / 4));
  if (in.returns) std::memcpy(&wave.s[data], &old, atomic.bytes);
}

}  // namespace

void add_scalar_memory(InstructionSet& set) {
  for (const u32 words : {1, 2, 3, 4, 8, 16}) {
    for (const std::string& size :
         {words == 1 ? "dword" : "dwordx" + std::to_string(words), "b" + std::to_string(32 * words)}) {
      const Table rows(set, prepare_memory, size);
      rows.add("s_load_#", scalar_load, 4 * words);
      rows.add("s_buffer_load_#", scalar_buffer_load, 4 * words);
      rows.add("s_store_#", scalar_store, 4 * words);
    }
  }
  const Table rows(set, prepare_memory);
  rows.add("s_load_u8", short_scalar_load<u8>);
  rows.add("s_load_i8", short_scalar_load<i8>);
  rows.add("s_load_u16", short_scalar_load<u16>);
  rows.add("s_load_i16", short_scalar_load<i16>);
  add_atomics(rows, "s_atomic_", scalar_atomic);
}

}  // namespace vgpu
