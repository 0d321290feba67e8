#include "isa/transfers.hpp"

#include "base/text.hpp"
#include "execution/registers.hpp"

namespace vgpu {

const std::array<Transfer, 14> transfers{{
    {"dword b32", "dword b32", 4},
    {"dwordx2 b64", "dwordx2 b64", 8},
    {"dwordx3 b96", "dwordx3 b96", 12},
    {"dwordx4 b128", "dwordx4 b128", 16},
    {"ubyte u8", "byte b8", 1},
    {"sbyte i8", "", 1, true},
    {"ushort u16", "short b16", 2},
    {"sshort i16", "", 2, true},
    {"ubyte_d16 u8_d16 d16_u8", "", 1, false, low_half},
    {"sbyte_d16 i8_d16 d16_i8", "", 1, true, low_half},
    {"short_d16 u16_d16 d16_b16", "", 2, false, low_half},
    {"ubyte_d16_hi u8_d16_hi d16_hi_u8", "byte_d16_hi b8_d16_hi d16_hi_b8", 1, false, high_half},
    {"sbyte_d16_hi i8_d16_hi d16_hi_i8", "", 1, true, high_half},
    {"short_d16_hi u16_d16_hi d16_hi_b16", "short_d16_hi b16_d16_hi d16_hi_b16", 2, false, high_half},
}};

namespace {

/// Moved by one instruction of the host, since kernels rely on aligned loads and stores being atomic.
template <typename T>
struct __attribute__((packed, may_alias)) Unaligned {
  volatile T value;
};

using TwoWords = u32 __attribute__((vector_size(8)));
using FourWords = u32 __attribute__((vector_size(16)));

template <typename T>
T read_at(const u8* place) {
  return reinterpret_cast<const Unaligned<T>*>(place)->value;
}

template <typename T>
void write_at(u8* place, T value) {
  reinterpret_cast<Unaligned<T>*>(place)->value = value;
}

template <int Count>
void load_words(const Places& places, Lanes* registers) {
  for_each_lane(places.lanes, [&, displacement = places.displacement](int lane) {
    const auto* place = reinterpret_cast<const u8*>(places.addresses[lane] + displacement);
    if constexpr (Count % 2 == 0) {
      const auto words = read_at<std::conditional_t<Count == 2, TwoWords, FourWords>>(place);
      for (int i = 0; i < Count; ++i) registers[i][lane] = words[i];
    } else {
      for (size_t i = 0; i < Count; ++i) registers[i][lane] = read_at<u32>(place + 4 * i);
    }
  });
}

template <int Count>
void store_words(const Places& places, const Lanes* registers) {
  for_each_lane(places.lanes, [&](int lane) {
    if constexpr (Count % 2 == 0) {
      std::conditional_t<Count == 2, TwoWords, FourWords> words{};
      for (int i = 0; i < Count; ++i) words[i] = registers[i][lane];
      write_at(places[lane], words);
    } else {
      for (size_t i = 0; i < Count; ++i) write_at(places[lane] + 4 * i, registers[i][lane]);
    }
  });
}

void load_part(Wave& wave, const Transfer& transfer, const Places& places, Lanes& target) {
  const u32 inside = ones(transfer.part.count) << transfer.part.first;
  // Registers with error correction are written whole.
  const u32 kept = wave.hardware->processor.sramecc ? 0 : ~inside;
  for_each_lane(wave.active(), [&](int lane) {
    u32 value = 0;
    if (has_lane(places.lanes, lane))
      value = transfer.bytes == 1 ? read_at<u8>(places[lane]) : read_at<u16>(places[lane]);
    if (transfer.is_signed) value = sign_extended(value, 8 * transfer.bytes);
    target[lane] = (target[lane] & kept) | (value << transfer.part.first & inside);
  });
}

void add_named(const Table& rows, const std::string& family, Handler handler, const char* Transfer::*names) {
  for (u32 i = 0; i < transfers.size(); ++i) {
    for (const std::string& name : split(transfers[i].*names, ' ')) rows.add(family + name, handler, i);
  }
}

}  // namespace

void add_loads(const Table& rows, const std::string& family, Handler handler) {
  add_named(rows, family, handler, &Transfer::loads);
}

void add_stores(const Table& rows, const std::string& family, Handler handler) {
  add_named(rows, family, handler, &Transfer::stores);
}

void load(Wave& wave, const Transfer& transfer, const Places& places, u16 first_register) {
  Lanes* registers = &wave.v[first_register];
  if (transfer.bytes < 4) return load_part(wave, transfer, places, *registers);
  constexpr std::array loaders{load_words<1>, load_words<2>, load_words<3>, load_words<4>};
  loaders[transfer.bytes / 4 - 1](places, registers);
  for_each_lane(wave.active() & ~places.lanes, [&](int lane) {
    for (u32 i = 0; i < transfer.bytes / 4; ++i) registers[i][lane] = 0;
  });
}

void store(const Wave& wave, const Transfer& transfer, const Places& places, u16 first_register) {
  const Lanes* registers = &wave.v[first_register];
  constexpr std::array storers{store_words<1>, store_words<2>, store_words<3>, store_words<4>};
  if (transfer.bytes >= 4) return storers[transfer.bytes / 4 - 1](places, registers);
  for_each_lane(places.lanes, [&](int lane) {
    const u32 value = (*registers)[lane] >> transfer.part.first;
    transfer.bytes == 1 ? write_at<u8>(places[lane], value) : write_at<u16>(places[lane], value);
  });
}

void load_into_lds(Wave& wave, const Transfer& transfer, u16 first_register, u32 offset) {
  const Transfer& words = transfers[std::max(transfer.bytes / 4, 1U) - 1];
  Lanes addresses;
  for_all_lanes([&](int lane) { addresses[lane] = lane * (words.bytes == 4 ? 4 : 16); });
  Places places;
  locate_in_lds(wave, places, addresses, wave.s[sgpr::m0] + offset, words.bytes);
  store(wave, words, places, first_register);
}

void prepare_memory(const InstructionSet& /*set*/, Statement& statement, Instruction& instruction) {
  Modifiers& modifiers = statement.modifiers;
  instruction.offset = static_cast<i32>(modifiers.take_number("offset").value_or(0));
  const std::string hint = modifiers.take_text("th").value_or("");
  instruction.returns = modifiers.take_flag("glc") || modifiers.take_flag("sc0") || ends_with(hint, "RETURN");
  for (const char* cache : {"slc", "dlc", "scc", "sc1", "nt", "scope"}) modifiers.take_flag(cache);
}

}  // namespace vgpu
