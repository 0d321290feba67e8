#pragma once

#include <optional>
#include <vector>

#include "execution/places.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {

/// A read-modify-write operation, in any kind of memory.
struct Atomic {
  const char* names;      ///< What follows `global_atomic_` and the like.
  const char* lds_names;  ///< What follows `ds_`. The form that returns has `_rtn` in place of the `#`.
  u32 bytes;
  /// `second` is for the few that have two operands.
  u64 (*updated)(u64 old, u64 data, u64 second);
};

const std::vector<Atomic>& atomics();

/// Adds `family` + each of the `names`. The rows' parameter is the atomic's number.
void add_atomics(const Table& rows, const std::string& family, Handler handler);

/// Updates memory at once, and returns what it held.
u64 update(const Atomic& atomic, u8* place, u64 data, u64 second);

/// For each lane in turn. The operands are numbers of vector registers.
void update(Wave& wave, const Atomic& atomic, const Places& places, u16 data, u16 second, std::optional<u16> result);

}  // namespace vgpu
