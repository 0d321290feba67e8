#include "execution/registers.hpp"

namespace vgpu {
namespace {

using Kind = Operand::Kind;

bool is_narrow(Type type) { return type == Type::bits16 || type == Type::half; }

void select_part(const Operand& operand, Lanes& values) {
  const u32 left = 32 - operand.part.first - operand.part.count;
  const u32 right = 32 - operand.part.count;
  if (operand.sign_extend) {
    for_all_lanes([&](int lane) { values[lane] = static_cast<i32>(values[lane] << left) >> right; });
  } else {
    for_all_lanes([&](int lane) { values[lane] = values[lane] << left >> right; });
  }
}

template <typename T>
void scale_and_clamp(const Instruction& instruction, Lanes* values) {
  for (int lane = 0; lane < lane_count; ++lane) {
    const u32 high = sizeof(T) == 8 ? values[1][lane] : 0;
    f64 value = static_cast<f64>(from_bits<T>(join(values[0][lane], high))) * instruction.scale;
    // Written so that a NaN becomes zero.
    if (instruction.clamp) value = value > 0 ? std::min(value, 1.0) : 0;
    const u64 bits = bits_of(static_cast<T>(value));
    values[0][lane] = bits;
    if (sizeof(T) == 8) values[1][lane] = bits >> 32;
  }
}

void place_part(Part part, Instruction::Rest rest, const Lanes& old, Lanes& values) {
  const u32 left = 32 - part.count;
  const u32 right = left - part.first;
  const u32 inside = ones(part.count) << part.first;
  const u32 from_new = rest == Instruction::Rest::sign ? ~0U : inside;
  const u32 from_old = rest == Instruction::Rest::kept ? ~inside : 0;
  for_all_lanes([&](int lane) {
    values[lane] = (static_cast<i32>(values[lane] << left) >> right & from_new) | (old[lane] & from_old);
  });
}

void apply_result_modifiers(const Wave& wave, const Instruction& instruction, Type type, Lanes* values) {
  if (instruction.clamp || instruction.scale != 1) {
    if (type == Type::half) scale_and_clamp<f16>(instruction, values);
    if (type == Type::single) scale_and_clamp<f32>(instruction, values);
    if (type == Type::double_) scale_and_clamp<f64>(instruction, values);
  }
  const Operand& destination = instruction.operands[0];
  const Part part = is_narrow(type) && destination.part.is_whole() ? low_half : destination.part;
  if (!part.is_whole()) place_part(part, instruction.rest, wave.v[destination.index], values[0]);
}

}  // namespace

u64 constant_bits(const Operand& operand, Type type) {
  if (operand.kind == Kind::real && !is_wide(type)) {
    const auto value = from_bits<f64>(operand.value);
    return type == Type::half ? half_format.encode(value) : bits_of(static_cast<f32>(value));
  }
  if (operand.kind == Kind::literal && operand.value <= ones(32)) {
    if (type == Type::double_) return operand.value << 32;
    if (type == Type::signed64) return sign_extended(operand.value, 32);
  }
  return operand.value;
}

void fetch(const Wave& wave, const Operand& operand, Type type, Lanes* values) {
  const int last = is_wide(type) ? 1 : 0;
  if (operand.kind == Kind::vector) {
    for (int i = 0; i <= last; ++i) assign(values[i], wave.v[operand.index + i], all_lanes);
  } else {
    const u64 bits = scalar_bits(wave, operand, type);
    for (int i = 0; i <= last; ++i) values[i].fill(bits >> 32 * i);
  }
  if (!operand.part.is_whole()) select_part(operand, values[0]);
  if (!operand.negate && !operand.absolute) return;
  const u32 sign = is_narrow(type) ? 1U << 15 : 1U << 31;
  const u32 cleared = operand.absolute ? sign : 0;
  const u32 flipped = operand.negate ? sign : 0;
  for_all_lanes([&](int lane) { values[last][lane] = (values[last][lane] & ~cleared) ^ flipped; });
}

void assign(Lanes& target, const Lanes& values, u64 mask) {
  if (mask == all_lanes) {
    for_all_lanes([&](int lane) { target[lane] = values[lane]; });
  } else {
    for_all_lanes(mask, [&](int lane, bool chosen) { target[lane] ^= (target[lane] ^ values[lane]) & -u32{chosen}; });
  }
}

void commit(Wave& wave, const Instruction& instruction, Type type, Lanes* values) {
  if (!instruction.plain_result || is_narrow(type)) apply_result_modifiers(wave, instruction, type, values);
  Lanes* target = &wave.v[instruction.operands[0].index];
  const u64 mask = wave.active() | ~ones(wave.lanes);
  assign(target[0], values[0], mask);
  if (is_wide(type)) assign(target[1], values[1], mask);
}

}  // namespace vgpu
