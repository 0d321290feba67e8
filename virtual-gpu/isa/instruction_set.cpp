#include "isa/instruction_set.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"
#include "isa/parts.hpp"

namespace vgpu {
namespace {

/// Half of a dual-issue instruction, as the ordinary one that it stands for.
Statement single_issue(Statement statement) {
  statement.mnemonic.erase(2, std::string_view("dual_").size());
  if (statement.mnemonic == "v_cndmask_b32") statement.operands.push_back(Operand::scalar(sgpr::vcc));
  return statement;
}

}  // namespace

InstructionSet::InstructionSet(Processor processor) : processor_(std::move(processor)) {
  // On gfx8, some of the same names mean other things.
  if (processor_.major < 9) return;
  for (const auto add :
       {add_scalar_arithmetic, add_scalar_floats, add_program_control, add_vector_integers, add_vector_floats,
        add_division, add_conversions, add_comparisons, add_packed_arithmetic, add_lane_exchanges, add_matrix_products,
        add_scalar_memory, add_flat_memory, add_buffer_memory, add_local_memory}) {
    add(*this);
  }
}

Instruction InstructionSet::instruction_for(std::string_view line, u16 immediate) const {
  const std::vector<Statement> statements = parse_line(line, immediate);
  if (statements.size() == 1) return instruction_for(statements[0]);
  return simultaneous(*this, instruction_for(single_issue(statements[0])),
                      instruction_for(single_issue(statements[1])));
}

Instruction InstructionSet::instruction_for(Statement statement) const {
  const auto row = rows_.find(statement.mnemonic);
  Instruction instruction;
  if (row == rows_.end() || statement.operands.size() >= instruction.operands.size()) {
    throw Unsupported(statement.mnemonic + " is not implemented");
  }
  instruction.execute = row->second.execute;
  instruction.parameter = row->second.parameter;
  instruction.set_operands(statement.operands);
  if (row->second.prepare != nullptr) row->second.prepare(*this, statement, instruction);
  statement.modifiers.refuse_the_rest();
  return instruction;
}

void Table::add(std::string_view names, Handler execute, u32 parameter) const {
  for (const std::string& name : split(filled(names, type_), ' ')) {
    if (!set_.rows_.emplace(name, InstructionSet::Row{execute, parameter, prepare_}).second) {
      throw std::logic_error(name + " has two rows");
    }
  }
}

}  // namespace vgpu
