#pragma once

#include <vector>

#include "recipe/recipe.hpp"

namespace cairn {

/// What would keep a user without a package client, or one who comes years later, from fetching a tested version.
std::vector<Error> check_addresses(const Recipe& recipe);

}  // namespace cairn
