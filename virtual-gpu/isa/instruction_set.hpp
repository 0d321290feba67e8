#pragma once

#include <string>
#include <unordered_map>

#include "base/processor.hpp"
#include "decoding/statement.hpp"
#include "execution/instruction.hpp"

namespace vgpu {

class InstructionSet;

/// Takes the modifiers that a family of instructions has, and notes their meaning in the instruction.
using Preparation = void (*)(const InstructionSet&, Statement&, Instruction&);

/// The instructions of one processor, by the names that LLVM prints. A name has one meaning from gfx9 on, so most rows
/// serve all processors, and list the names that the instruction has had.
class InstructionSet {
 public:
  explicit InstructionSet(Processor processor);

  const Processor& processor() const { return processor_; }

  /// Both throw `Unsupported` for an unknown name or modifier. The first takes what `parse_line` does.
  Instruction instruction_for(std::string_view line, u16 immediate = 0) const;
  Instruction instruction_for(Statement statement) const;

 private:
  friend class Table;

  struct Row {
    Handler execute;
    u32 parameter;
    Preparation prepare;
  };

  Processor processor_;
  std::unordered_map<std::string, Row> rows_;
};

/// Adds the rows of one family to a set. A `#` in a name stands for `type`.
class Table {
 public:
  explicit Table(InstructionSet& set, Preparation prepare = nullptr, std::string_view type = {})
      : set_(set), prepare_(prepare), type_(type) {}

  /// `names` are separated by spaces.
  void add(std::string_view names, Handler execute, u32 parameter = 0) const;

 private:
  InstructionSet& set_;
  Preparation prepare_;
  std::string_view type_;
};

// One for each file of tables.
void add_scalar_arithmetic(InstructionSet& set);
void add_scalar_floats(InstructionSet& set);
void add_program_control(InstructionSet& set);
void add_vector_integers(InstructionSet& set);
void add_vector_floats(InstructionSet& set);
void add_division(InstructionSet& set);
void add_conversions(InstructionSet& set);
void add_comparisons(InstructionSet& set);
void add_packed_arithmetic(InstructionSet& set);
void add_lane_exchanges(InstructionSet& set);
void add_matrix_products(InstructionSet& set);
void add_scalar_memory(InstructionSet& set);
void add_flat_memory(InstructionSet& set);
void add_buffer_memory(InstructionSet& set);
void add_local_memory(InstructionSet& set);

}  // namespace vgpu
