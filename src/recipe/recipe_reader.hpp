#pragma once

#include <string>
#include <vector>

#include "recipe/release.hpp"

namespace cairn {

/// `releases` are its own and those of the bundle that it is released with, in their repositories' order.
Recipe read_recipe(const std::string& name, const TomlValue& document, const std::vector<const Release*>& releases,
                   RecipeFiles files);

/// One `[variants.NAME]`.
VariantRule read_variant(const TomlValue& table);

}  // namespace cairn
