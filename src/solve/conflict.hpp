#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"

namespace cairn {

/// Rules that cannot all hold, although they can without any one of them.
struct Conflict {
  struct Line {
    Place place;
    std::string text;
  };

  std::string headline;
  std::vector<Line> rules;
  std::string hint;  ///< A change that was tried and gives a plan; failing that, advice.

  /// The whole explanation, ready to throw.
  Error error() const;
};

}  // namespace cairn
