#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "decoding/operand.hpp"

namespace vgpu {

/// What follows an instruction's operands. Each is taken by whoever gives it a meaning, so none is ignored unseen.
class Modifiers {
 public:
  void add(const std::string& name, const std::string& value) { values_[name] = value; }

  std::optional<std::string> take_text(const std::string& name);
  bool take_flag(const std::string& name) { return take_text(name).has_value(); }
  std::optional<i64> take_number(const std::string& name);
  /// `[0,1,1]`; empty if it is absent.
  std::vector<u32> take_list(const std::string& name);
  /// Such a list as a bit mask, the first item lowest.
  u32 take_bits(const std::string& name, u32 otherwise = 0);

  void refuse_the_rest() const;

 private:
  std::map<std::string, std::string> values_;
};

/// One instruction, as written.
struct Statement {
  std::string mnemonic;  ///< Without the suffix that names its encoding.
  std::vector<Operand> operands;
  Modifiers modifiers;
};

/// Reads a line of LLVM's disassembly: one statement, or the two of a dual-issue instruction. A symbolic immediate
/// such as `hwreg(HW_REG_MODE)` becomes `immediate`, the low half of the instruction's first word.
std::vector<Statement> parse_line(std::string_view line, u16 immediate);

}  // namespace vgpu
