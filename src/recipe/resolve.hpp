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

/// Every program that a build runs beyond the compilers and the shell's basics, sorted.
Strings programs_needed(const Build& build);

/// A program that the recipe needs where `when` holds.
struct ProgramRule {
  std::string program;
  Spec when;
  Place place;
};

/// `programs_needed` before the conditions are decided. Where a case replaces `system`, the programs of the replaced
/// one are still listed.
std::vector<ProgramRule> program_rules(const Recipe& recipe);

}  // namespace cairn
