// The manuals' VOPC instructions. As in their opcodes, a predicate is the set of outcomes for which it holds.
#include "base/text.hpp"
#include "execution/registers.hpp"
#include "isa/float_arithmetic.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

constexpr u32 less = 1;
constexpr u32 equal = 2;
constexpr u32 more = 4;
constexpr u32 unordered = 8;
constexpr u32 writes_exec = 16;

// Each name's place is its set of outcomes.
constexpr std::string_view integer_predicates = "f lt eq le gt ne ge t";
constexpr std::string_view float_predicates = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru";

void finish(Wave& wave, const Instruction& instruction, u64 holds) {
  holds &= wave.active();
  write_mask(wave, instruction.operands[0], holds);
  if ((instruction.parameter & writes_exec) != 0) write_mask(wave, Operand::scalar(sgpr::exec), holds);
}

template <typename T>
void compare(Wave& wave, const Instruction& instruction) {
  using Value = std::conditional_t<std::is_same_v<T, f16>, f32, T>;
  const Source<T> left(wave, instruction.operands[1]);
  const Source<T> right(wave, instruction.operands[2]);
  const auto where = [&](auto relation) {
    return lanes_where([&](int lane) { return relation(Value(left[lane]), Value(right[lane])); });
  };
  // A predicate that holds for unordered operands is the opposite of one that does not.
  const bool inverted = (instruction.parameter & unordered) != 0;
  const u32 outcomes = inverted ? ~instruction.parameter : instruction.parameter;
  u64 holds = 0;
  if ((outcomes & less) != 0) holds |= where(std::less<>());
  if ((outcomes & equal) != 0) holds |= where(std::equal_to<>());
  if ((outcomes & more) != 0) holds |= where(std::greater<>());
  finish(wave, instruction, inverted ? ~holds : holds);
}

/// From 0: signalling NaN, quiet NaN, -infinity, -normal, -denormal, -0, +0, +denormal, +normal, +infinity.
template <typename T>
u32 class_of(T value) {
  const u64 mantissa = bits_of(value) & ones(mantissa_bits<T>);
  const bool special = static_cast<u64>(exponent_field(value)) == ones(width_of<T> - 1 - mantissa_bits<T>);
  if (special && mantissa != 0) return mantissa >> (mantissa_bits<T> - 1);
  const u32 size = special ? 3 : exponent_field(value) != 0 ? 2 : mantissa != 0 ? 1 : 0;
  return bits_of(value) >> (width_of<T> - 1) != 0 ? 5 - size : 6 + size;
}

template <typename T>
void classify(Wave& wave, const Instruction& instruction) {
  const Source<T> values(wave, instruction.operands[1]);
  const Source<u32> classes(wave, instruction.operands[2]);
  finish(wave, instruction,
         lanes_where([&](int lane) { return field(classes[lane], class_of(values[lane]), 1) != 0; }));
}

/// From gfx10 on, `v_cmpx` has no destination but EXEC.
void prepare_comparison(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  if (statement.operands.size() == 2) instruction.set_operands({{}, statement.operands[0], statement.operands[1]});
  prepare_vector(set, statement, instruction);
}

void add_predicate(const Table& rows, const std::string& name, Handler handler, u32 outcomes) {
  rows.add("v_cmp_" + name + "_#", handler, outcomes);
  rows.add("v_cmpx_" + name + "_#", handler, outcomes | writes_exec);
}

template <typename T>
void add_predicates(InstructionSet& set, std::string_view type) {
  const Table rows(set, prepare_comparison, type);
  const std::vector<std::string> names = split(std::is_integral_v<T> ? integer_predicates : float_predicates, ' ');
  for (u32 outcomes = 0; outcomes < names.size(); ++outcomes)
    add_predicate(rows, names[outcomes], compare<T>, outcomes);
  if constexpr (!std::is_integral_v<T>) {
    add_predicate(rows, "t", compare<T>, less | equal | more | unordered);
    add_predicate(rows, "class", classify<T>, 0);
  }
}

}  // namespace

void add_comparisons(InstructionSet& set) {
  add_predicates<i16>(set, "i16");
  add_predicates<u16>(set, "u16");
  add_predicates<i32>(set, "i32");
  add_predicates<u32>(set, "u32");
  add_predicates<i64>(set, "i64");
  add_predicates<u64>(set, "u64");
  add_predicates<f16>(set, "f16");
  add_predicates<f32>(set, "f32");
  add_predicates<f64>(set, "f64");
}

}  // namespace vgpu
