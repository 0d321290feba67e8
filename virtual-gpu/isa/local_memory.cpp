// The manuals' DS instructions that touch the local data share, and the grid barrier.
#include "base/text.hpp"
#include "execution/registers.hpp"
#include "isa/atomics.hpp"
#include "isa/transfers.hpp"

namespace vgpu {
namespace {

/// `destination, address`
void local_load(Wave& wave, const Instruction& in) {
  const Transfer& transfer = transfers[in.parameter];
  Places places;
  locate_in_lds(wave, places, wave.v[in.operands[1].index], in.offset, transfer.bytes);
  load(wave, transfer, places, in.operands[0].index);
}

/// `address, data`
void local_store(Wave& wave, const Instruction& in) {
  const Transfer& transfer = transfers[in.parameter];
  Places places;
  locate_in_lds(wave, places, wave.v[in.operands[0].index], in.offset, transfer.bytes);
  store(wave, transfer, places, in.operands[1].index);
}

void two_local_loads(Wave& wave, const Instruction& in) {
  const Transfer& transfer = transfers[in.parameter];
  Places first;
  Places second;
  locate_in_lds(wave, first, wave.v[in.operands[1].index], in.offset, transfer.bytes);
  locate_in_lds(wave, second, wave.v[in.operands[1].index], in.second_offset, transfer.bytes);
  load(wave, transfer, first, in.operands[0].index);
  load(wave, transfer, second, in.operands[0].index + transfer.bytes / 4);
}

/// `address, first data, second data`
void two_local_stores(Wave& wave, const Instruction& in) {
  local_store(wave, in);
  const Transfer& transfer = transfers[in.parameter];
  Places places;
  locate_in_lds(wave, places, wave.v[in.operands[0].index], in.second_offset, transfer.bytes);
  store(wave, transfer, places, in.operands[2].index);
}

/// The two offsets count elements, or 64 of them.
void prepare_two_addresses(const InstructionSet& /*set*/, Statement& statement, Instruction& instruction) {
  const bool strided = statement.mnemonic.find("64_b") != std::string::npos;
  const i64 unit = i64{transfers[instruction.parameter].bytes} * (strided ? 64 : 1);
  instruction.offset = static_cast<i32>(unit * statement.modifiers.take_number("offset0").value_or(0));
  instruction.second_offset = static_cast<i32>(unit * statement.modifiers.take_number("offset1").value_or(0));
}

/// `[destination,] address, data [, second data]`
template <bool Returns>
void local_atomic(Wave& wave, const Instruction& in) {
  const Atomic& atomic = atomics()[in.parameter];
  const Operand* operands = &in.operands[Returns ? 1 : 0];
  Places places;
  locate_in_lds(wave, places, wave.v[operands[0].index], in.offset, atomic.bytes);
  update(wave, atomic, places, operands[1].index, operands[2].index,
         Returns ? std::optional(in.operands[0].index) : std::nullopt);
}

u32 uniform_data(const Wave& wave, const Instruction& in) {
  return wave.v[in.operands[0].index][wave.active() == 0 ? 0 : first_lane(wave.active())];
}

void start_grid_barrier(Wave& wave, const Instruction& in) {
  GridBarrier& barrier = wave.hardware->grid_barrier;
  const std::lock_guard lock(barrier.mutex);
  barrier.missing = uniform_data(wave, in);
}

/// The last wave to arrive sets the count for the next round. The others run this again until it has.
void join_grid_barrier(Wave& wave, const Instruction& in) {
  GridBarrier& barrier = wave.hardware->grid_barrier;
  const std::lock_guard lock(barrier.mutex);
  if (!wave.grid_round) {
    wave.grid_round = barrier.round;
    if (barrier.missing-- == 0) {
      barrier.missing = uniform_data(wave, in);
      ++barrier.round;
    }
  }
  if (wave.grid_round == barrier.round) {
    wave.event = Wave::Event::retry;
  } else {
    wave.grid_round.reset();
  }
}

}  // namespace

void add_local_memory(InstructionSet& set) {
  const Table rows(set, prepare_memory);
  for (const char* family : {"ds_read_", "ds_load_"}) add_loads(rows, family, local_load);
  for (const char* family : {"ds_write_", "ds_store_"}) add_stores(rows, family, local_store);
  for (u32 i = 0; i < atomics().size(); ++i) {
    for (const std::string& name : split(atomics()[i].lds_names, ' ')) {
      rows.add("ds_" + filled(name, ""), local_atomic<false>, i);
      rows.add("ds_" + filled(name, "_rtn"), local_atomic<true>, i);
    }
  }
  for (const u32 words : {1, 2}) {
    const Table pairs(set, prepare_two_addresses, words == 1 ? "b32" : "b64");
    pairs.add("ds_read2_# ds_read2st64_# ds_load_2addr_# ds_load_2addr_stride64_#", two_local_loads, words - 1);
    pairs.add("ds_write2_# ds_write2st64_# ds_store_2addr_# ds_store_2addr_stride64_#", two_local_stores, words - 1);
  }
  const Table grid(
      set, [](const InstructionSet&, Statement& statement, Instruction&) { statement.modifiers.take_flag("gds"); });
  grid.add("ds_gws_init", start_grid_barrier);
  grid.add("ds_gws_barrier", join_grid_barrier);
}

}  // namespace vgpu
