#pragma once

#include <string>
#include <vector>

#include "recipe/catalog.hpp"

namespace cairn {

/// What is wrong with a recipe: the reason why it does not load, or else every rule that names what does not exist,
/// condition that can never hold, feature without a proof and version without a source.
std::vector<Error> check_recipe(const Catalog& catalog, const std::string& name);

}  // namespace cairn
