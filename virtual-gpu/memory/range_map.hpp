#pragma once

#include <map>

#include "base/numbers.hpp"

namespace vgpu {

/// A value for each of some ranges of addresses, which do not overlap.
template <typename Value>
class RangeMap {
 public:
  struct Range {
    u64 begin;
    u64 end;
    Value value;
  };

  const Range* find(u64 address) const {
    const auto found = ranges_.upper_bound(address);
    return found != ranges_.end() && found->second.begin <= address ? &found->second : nullptr;
  }

  /// Calls `change` on the value of each part of the range, which is new where there was none. A part is kept if
  /// `change` returns true.
  template <typename Change>
  void update(u64 begin, u64 end, Change change) {
    split_at(begin);
    split_at(end);
    while (begin < end) {
      auto part = ranges_.upper_bound(begin);
      if (part == ranges_.end() || part->second.begin > begin) {
        const u64 gap_end = part == ranges_.end() ? end : std::min(end, part->second.begin);
        part = ranges_.emplace(gap_end, Range{begin, gap_end, {}}).first;
      }
      begin = part->second.end;
      if (!change(part->second.value)) ranges_.erase(part);
    }
  }

 private:
  void split_at(u64 address) {
    const auto found = ranges_.upper_bound(address);
    if (found == ranges_.end() || found->second.begin >= address) return;
    ranges_.emplace(address, Range{found->second.begin, address, found->second.value});
    found->second.begin = address;
  }

  std::map<u64, Range> ranges_;  ///< By end.
};

}  // namespace vgpu
