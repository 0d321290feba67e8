#pragma once

#include <utility>

#include "execution/formula.hpp"
#include "execution/registers.hpp"

namespace vgpu {

template <typename R, typename... Sources>
struct ScalarRunner {
  template <typename T>
  static T read(const Wave& wave, const Operand& operand) {
    if constexpr (std::is_same_v<T, Condition>) return {wave.s[sgpr::scc]};
    return read_scalar<T>(wave, operand);
  }

  template <typename Formula, size_t... Index>
  static void run(const Formula& formula, Wave& wave, const Instruction& instruction, std::index_sequence<Index...>) {
    constexpr bool compares = std::is_same_v<R, bool>;
    const R result = formula(read<Sources>(wave, instruction.operands[(compares ? 0 : 1) + Index])...);
    if constexpr (compares) {
      wave.set_scc(result);
    } else if constexpr (is_flagged<R>) {
      write_scalar(wave, instruction.operands[0], result.value);
      wave.set_scc(result.flag != 0);
    } else {
      write_scalar(wave, instruction.operands[0], result);
    }
  }
};

/// A formula that returns `bool` is a comparison: it has no destination but SCC.
template <typename Formula>
Handler scalar_op(Formula formula) {
  static const Formula kept = formula;
  return [](Wave& wave, const Instruction& instruction) {
    using Runner = typename Signature<Formula>::template Bind<ScalarRunner>;
    Runner::run(kept, wave, instruction, std::make_index_sequence<Signature<Formula>::arity>());
  };
}

}  // namespace vgpu
