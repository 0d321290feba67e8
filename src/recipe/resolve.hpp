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

/// What a version's build looks like without a plan, for reports and checks. Variants have their defaults unless
/// `assumed` sets them. A condition on a compiler, a target or a dependency holds only where `assumed` has the same.
Instructions resolve_assuming(const Recipe& recipe, const Version& version, const Spec& assumed = {});

}  // namespace cairn
