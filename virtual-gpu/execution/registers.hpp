#pragma once

#include "base/small_float.hpp"
#include "execution/instruction.hpp"
#include "execution/wave.hpp"

namespace vgpu {

/// As much of an operand's type as constants and modifiers depend on.
enum class Type : u8 { bits16, bits32, bits64, signed64, half, single, double_ };

template <typename T>
constexpr Type type_of() {
  if (std::is_same_v<T, f16>) return Type::half;
  if (std::is_same_v<T, f32>) return Type::single;
  if (std::is_same_v<T, f64>) return Type::double_;
  if (std::is_same_v<T, i64>) return Type::signed64;
  return sizeof(T) == 8 ? Type::bits64 : sizeof(T) == 4 ? Type::bits32 : Type::bits16;
}

constexpr bool is_wide(Type type) { return type == Type::bits64 || type == Type::signed64 || type == Type::double_; }

u64 constant_bits(const Operand& operand, Type type);

/// A scalar register or a constant, without modifiers.
inline u64 scalar_bits(const Wave& wave, const Operand& operand, Type type) {
  if (operand.kind != Operand::Kind::scalar) return constant_bits(operand, type);
  return is_wide(type) ? wave.pair(operand.index) : wave.s[operand.index];
}

template <typename T>
T read_scalar(const Wave& wave, const Operand& operand) {
  return from_bits<T>(scalar_bits(wave, operand, type_of<T>()));
}

/// What is written to `null` is dropped.
template <typename T>
void write_scalar(Wave& wave, const Operand& operand, T value) {
  if (operand.kind != Operand::Kind::scalar) return;
  if constexpr (sizeof(T) == 8) {
    wave.set_pair(operand.index, bits_of(value));
  } else {
    wave.s[operand.index] = bits_of(value);
  }
}

/// A lane mask takes one register or two. The disassembler cannot tell which, so the wave's size decides.
inline u64 read_mask(const Wave& wave, const Operand& operand) {
  return read_scalar<u64>(wave, operand) & ones(wave.lanes);
}

inline void write_mask(Wave& wave, const Operand& operand, u64 mask) {
  if (wave.lanes == 32) return write_scalar<u32>(wave, operand, mask);
  write_scalar<u64>(wave, operand, mask);
}

/// The vector register `distance` after this one. Beyond the last, writes are lost.
inline Operand displaced(Operand operand, u32 distance) {
  if (operand.kind == Operand::Kind::vector)
    operand.index = std::min<u64>(u64{operand.index} + distance, vgpr::temporary);
  return operand;
}

/// Fills one register, or two for a wide type, with each lane's value of any operand, modifiers applied.
void fetch(const Wave& wave, const Operand& operand, Type type, Lanes* values);

/// Writes the lanes of `mask`.
void assign(Lanes& target, const Lanes& values, u64 mask);

/// Writes the active lanes of the destination, modifiers applied. `values` is used up.
void commit(Wave& wave, const Instruction& instruction, Type type, Lanes* values);

/// An operand's value for each lane.
template <typename T, Type ReadAs = type_of<T>()>
class Source {
 public:
  Source(const Wave& wave, const Operand& operand) : values_(&wave.v[operand.index]) {
    if (operand.is_plain_vector()) return;
    fetch(wave, operand, ReadAs, copy_.data());
    values_ = copy_.data();
  }
  Source(const Source&) = delete;

  T operator[](int lane) const {
    if constexpr (sizeof(T) == 8) return from_bits<T>(join(values_[0][lane], values_[1][lane]));
    return from_bits<T>(values_[0][lane]);
  }

 private:
  const Lanes* values_;
  std::array<Lanes, sizeof(T) == 8 ? 2 : 1> copy_;
};

/// A destination's value for each lane, before it is written.
template <typename T>
class Result {
 public:
  void set(int lane, T value) {
    values_[0][lane] = bits_of(value);
    if constexpr (sizeof(T) == 8) values_[1][lane] = bits_of(value) >> 32;
  }

  void write(Wave& wave, const Instruction& instruction) { commit(wave, instruction, type_of<T>(), values_.data()); }

 private:
  std::array<Lanes, sizeof(T) == 8 ? 2 : 1> values_;
};

}  // namespace vgpu
