#pragma once

#include <functional>

#include "recipe/recipe.hpp"

namespace cairn {

/// Whether a condition holds for the package in hand.
using ConditionTest = std::function<bool(const Spec& when)>;

/// Decides every case and variant, and reads the files that the result names. Placeholders stay as they are.
/// A variant that `variants` lacks does not exist here. A version that the recipe lacks, as an external's may be, has
/// no sources.
Instructions resolve(const Recipe& recipe, const Version& version, const Variants& variants,
                     const ConditionTest& holds);

}  // namespace cairn
