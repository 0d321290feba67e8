#pragma once

#include "execution/places.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {

/// What a load or a store moves, in any kind of memory. Each field of names holds what follows `load_`, `read_`,
/// `store_` or `write_`, in the spellings of all generations; an empty one means that there is no such instruction.
struct Transfer {
  const char* loads;
  const char* stores;
  u32 bytes;
  bool is_signed = false;
  Part part = {};  ///< Of the register, for `d16`.
};

extern const std::array<Transfer, 14> transfers;

/// Adds `family` + each name of each transfer. The rows' parameter is the transfer's number.
void add_loads(const Table& rows, const std::string& family, Handler handler);
void add_stores(const Table& rows, const std::string& family, Handler handler);

void load(Wave& wave, const Transfer& transfer, const Places& places, u16 first_register);
void store(const Wave& wave, const Transfer& transfer, const Places& places, u16 first_register);

/// For the loads that go straight to the LDS: lane by lane, from the address in M0 on.
void load_into_lds(Wave& wave, const Transfer& transfer, u16 first_register, u32 offset);

/// Takes offsets, and the flags that choose caches, which mean nothing here but for whether an atomic returns.
void prepare_memory(const InstructionSet& set, Statement& statement, Instruction& instruction);

}  // namespace vgpu
