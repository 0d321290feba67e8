#pragma once

#include <vector>

#include "base/events.hpp"
#include "recipe/recipe.hpp"
#include "site/site.hpp"

namespace cairn {

struct PatchVerdict {
  std::vector<Error> problems;
  Strings unchecked;  ///< What could not be tried, and why.
};

/// Fetches each version of a recipe that has patches or replacements, and applies them to a scratch copy as a build
/// would.
PatchVerdict check_patches(const Recipe& recipe, const Site& site, const Report& report);

}  // namespace cairn
