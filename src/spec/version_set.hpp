#pragma once

#include <string>
#include <string_view>

#include "spec/version.hpp"

namespace cairn {

/// What follows `@` in a spec: `1.2`, `=1.2`, `1.2:1.4,1.6`. By default, every version.
class VersionSet {
 public:
  static VersionSet parse(std::string_view text);

  bool contains(const Version& version) const;
  bool is_any() const;
  std::string str() const;
};

}  // namespace cairn
