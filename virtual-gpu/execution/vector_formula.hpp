#pragma once

#include <utility>

#include "execution/formula.hpp"
#include "execution/registers.hpp"

namespace vgpu {

/// How a formula's parameter is read.
template <typename T>
struct Argument : Source<T> {
  using Source<T>::Source;
};

template <>
struct Argument<Packed<f16>> : Source<Packed<f16>, Type::half> {
  using Source::Source;
};

template <>
struct Argument<LaneBit> {
  Argument(const Wave& wave, const Operand& operand);
  LaneBit operator[](int lane) const { return {bits[lane]}; }

  Lanes bits;
};

template <>
struct Argument<Condition> : Argument<LaneBit> {
  Argument(const Wave& wave, const Operand& /*unwritten*/) : Argument<LaneBit>(wave, Operand::scalar(sgpr::vcc)) {}
  Condition operator[](int lane) const { return {bits[lane]}; }
};

template <>
struct Argument<LaneNumber> {
  Argument(const Wave& /*wave*/, const Operand& /*unwritten*/) {}
  LaneNumber operator[](int lane) const { return {static_cast<u32>(lane)}; }
};

[[noreturn]] void refuse_clamp();
/// Each flag is 0 or 1.
void write_flags(Wave& wave, const Operand& destination, const Lanes& flags);

/// How a formula's result is written.
template <typename T>
struct Outcome {
  template <typename ValueOf>
  static void store(Wave& wave, const Instruction& instruction, ValueOf value_of) {
    Result<T> result;
    for_all_lanes([&](int lane) { result.set(lane, value_of(lane)); });
    result.write(wave, instruction);
  }

  template <typename ValueOf>
  static void write(Wave& wave, const Instruction& instruction, ValueOf value_of) {
    if (!std::is_floating_point_v<T> && !std::is_same_v<T, f16> && instruction.clamp) refuse_clamp();
    store(wave, instruction, value_of);
  }
};

template <typename T>
struct Outcome<Exact<T>> {
  template <typename ValueOf>
  static void write(Wave& wave, const Instruction& instruction, ValueOf value_of) {
    if (instruction.clamp) {
      Outcome<T>::store(wave, instruction, [&](int lane) { return saturated<T>(value_of(lane).value); });
    } else {
      Outcome<T>::store(wave, instruction, [&](int lane) { return static_cast<T>(value_of(lane).value); });
    }
  }
};

template <typename T>
struct Outcome<Flagged<T>> {
  template <typename ValueOf>
  static void write(Wave& wave, const Instruction& instruction, ValueOf value_of) {
    if (instruction.clamp) refuse_clamp();
    Result<T> result;
    Lanes flags;
    for_all_lanes([&](int lane) {
      const Flagged<T> both = value_of(lane);
      result.set(lane, both.value);
      flags[lane] = both.flag;
    });
    result.write(wave, instruction);
    write_flags(wave, instruction.operands[1], flags);
  }
};

template <typename R, typename... Sources>
struct VectorRunner {
  template <typename Formula>
  static void apply(const Formula& formula, Wave& wave, const Instruction& instruction,
                    const Argument<Sources>&... arguments) {
    Outcome<R>::write(wave, instruction, [&](int lane) { return formula(arguments[lane]...); });
  }

  template <typename Formula, size_t... Index>
  static void run(const Formula& formula, Wave& wave, const Instruction& instruction, std::index_sequence<Index...>) {
    constexpr size_t destinations = is_flagged<R> ? 2 : 1;
    apply(formula, wave, instruction, Argument<Sources>(wave, instruction.operands[destinations + Index])...);
  }
};

/// The formula runs for every lane, active or not, so that the loop vectorises. It must be defined for any input.
template <typename Formula>
Handler vector_op(Formula formula) {
  static const Formula kept = formula;
  return [](Wave& wave, const Instruction& instruction) {
    using Runner = typename Signature<Formula>::template Bind<VectorRunner>;
    Runner::run(kept, wave, instruction, std::make_index_sequence<Signature<Formula>::arity>());
  };
}

}  // namespace vgpu
