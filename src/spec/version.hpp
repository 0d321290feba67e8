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
  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const;

 private:
  std::string text_;
};

}  // namespace cairn
