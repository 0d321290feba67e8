#pragma once

#include "base/text.hpp"

namespace cairn {

/// Headers that a recipe wants parsed once, for all the C, C++ and HIP sources that match.
struct PrecompileRule {
  Strings sources;  ///< Globs over paths within the source tree.
  Strings headers;  ///< As `#include` names them.
};

}  // namespace cairn
