#pragma once

#include "recipe/recipe.hpp"

namespace cairn {

/// One `[variants.NAME]`.
VariantRule read_variant(const TomlValue& table);

}  // namespace cairn
