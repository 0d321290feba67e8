#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace cairn {

/// A release number such as `1.13.1`, `2.6.5-36` or `1.2rc1`, ordered as Spack orders them.
class Version {
 public:
  Version() = default;
  static Version parse(std::string_view text);

  const std::string& str() const { return text_; }
  std::strong_ordering operator<=>(const Version& other) const { return key_ <=> other.key_; }
  bool operator==(const Version& other) const { return key_ == other.key_; }

 private:
  friend class VersionSet;
  /// Above the keys of this version and of all that continue it, as 1.2.9 continues 1.2, and below every later one.
  std::string key_past_series() const;

  std::string text_;
  std::string key_;  ///< Bytes whose order is that of the versions.
};

}  // namespace cairn
