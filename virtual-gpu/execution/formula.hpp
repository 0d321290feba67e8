#pragma once

#include <algorithm>
#include <limits>

#include "base/numbers.hpp"

namespace vgpu {

// A row of a table gives an instruction as a formula: a lambda whose parameters are the source operands, in order, and
// whose types say how each is read. The types below stand for what is more than a number.

/// A source: this lane's bit of a mask operand.
struct LaneBit {
  u32 value;
};

/// A source that is not written: SCC for a scalar instruction, and the lane's bit of VCC for a vector one.
struct Condition {
  u32 value;
};

/// A source that is not written: the lane's number.
struct LaneNumber {
  u32 value;
};

/// A source or a result: several numbers in one register, the first lowest.
template <typename T, int Count = 4 / sizeof(T)>
struct Packed {
  T item[Count];

  T operator[](int index) const { return item[index]; }
};

/// A result with a carry, which goes to SCC or to the lane's bit of the second destination.
template <typename T>
struct Flagged {
  T value;
  u32 flag;  ///< 0 or 1. GCC does not vectorise a loop that makes a `bool` here.
};

template <typename T>
Flagged<T> flagged(T value, bool flag) {
  return {value, flag ? 1U : 0U};
}

/// A scalar result that sets SCC unless it is zero.
template <typename T>
Flagged<T> nonzero(T value) {
  return flagged(value, value != 0);
}

template <typename T>
T saturated(i64 value) {
  return std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

/// An integer result that wraps around, or with `clamp` saturates.
template <typename T>
struct Exact {
  i64 value;
};

template <typename T>
constexpr bool is_flagged = false;
template <typename T>
inline constexpr bool is_flagged<Flagged<T>> = true;

/// Takes a lambda's type apart.
template <typename Formula, typename Call = decltype(&Formula::operator())>
struct Signature;

template <typename Formula, typename R, typename... Sources>
struct Signature<Formula, R (Formula::*)(Sources...) const> {
  using Returned = R;
  static constexpr size_t arity = sizeof...(Sources);
  template <template <typename, typename...> typename Runner>
  using Bind = Runner<R, Sources...>;
};

}  // namespace vgpu
