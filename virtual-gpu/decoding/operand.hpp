#pragma once

#include <optional>
#include <string_view>

#include "base/numbers.hpp"

namespace vgpu {

/// Places in a wave's scalar registers. Up to `exec` they are the hardware's own numbers.
namespace sgpr {
constexpr u16 vcc = 106;
constexpr u16 ttmp = 108;
constexpr u16 m0 = 124;
constexpr u16 exec = 126;
constexpr u16 flat_scratch = 128;
constexpr u16 scc = 130;
constexpr u16 xnack_mask = 132;
constexpr u16 temporary = 134;
constexpr u16 count = 160;
}  // namespace sgpr

/// Places in its vector registers. The temporaries serve instructions that are run in parts.
namespace vgpr {
constexpr u16 accumulators = 256;
constexpr u16 temporary = 512;
constexpr u16 count = 520;
}  // namespace vgpr

/// Some bits of a register: what SDWA's selectors and `op_sel` name.
struct Part {
  u8 first = 0;
  u8 count = 32;

  bool is_whole() const { return count == 32; }
};

constexpr Part low_half{0, 16};
constexpr Part high_half{16, 16};

struct Operand {
  enum class Kind : u8 {
    off,
    scalar,
    vector,
    integer,  ///< An inline constant, which has the same value in every width.
    real,     ///< An inline constant, which is converted to the operand's floating-point type.
    literal,  ///< 32 bits from the instruction.
  };

  Kind kind = Kind::off;
  u8 count = 1;  ///< Of registers.
  u16 index = 0;
  Part part;
  bool negate = false;
  bool absolute = false;
  bool sign_extend = false;
  u64 value = 0;  ///< For `real`, the bits of a double.

  static Operand scalar(u16 index) { return {Kind::scalar, 1, index}; }
  static Operand vector(u16 index) { return {Kind::vector, 1, index}; }
  static Operand integer(u64 value) { return {Kind::integer, 1, 0, {}, false, false, false, value}; }

  bool is_register() const { return kind == Kind::scalar || kind == Kind::vector; }
  bool is_plain_vector() const { return kind == Kind::vector && part.is_whole() && !negate && !absolute; }
};

/// Reads a register or a constant in LLVM's syntax, such as `-|v[4:5]|`. Nothing if the word is neither.
std::optional<Operand> parse_operand(std::string_view word);

}  // namespace vgpu
