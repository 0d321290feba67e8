#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/version.hpp"

namespace cairn {

/// What follows `@` in a spec: `1.2`, `=1.2`, `1.2:1.4,1.6`. By default, every version.
class VersionSet {
 public:
  static VersionSet parse(std::string_view text);
  static VersionSet exactly(const Version& version);

  bool contains(const Version& version) const;
  bool intersects(const VersionSet& other) const;
  bool is_any() const { return intervals_.empty(); }
  /// The version that `1.2` or `=1.2` names; nothing for a range or a list.
  std::optional<Version> single() const;
  /// Without the `@`; `:` for every version.
  std::string str() const;

  bool operator==(const VersionSet&) const = default;

 private:
  /// A place in the order of versions, and the version that was written to name it.
  struct Bound {
    std::string key;
    Version version;  ///< Empty for an open end.

    bool operator==(const Bound& other) const { return key == other.key; }
  };
  /// From `low` up to, but without, `high`.
  struct Interval {
    Bound low;
    Bound high;

    std::string str() const;
    bool operator==(const Interval&) const = default;
  };

  static Interval parse_interval(std::string_view text);

  std::vector<Interval> intervals_;  ///< Sorted and disjoint. None stands for every version.
};

}  // namespace cairn
