#pragma once

#include "recipe/recipe.hpp"

namespace cairn {

/// What a version's build looks like without a plan, for reports and checks. Variants have their defaults unless
/// `assumed` sets them. A condition on a compiler, a target or a dependency holds only where `assumed` has the same.
Instructions resolve_assuming(const Recipe& recipe, const Version& version, const Spec& assumed = {});

/// "tested", "untested" or "untested with CONDITION"
std::string describe_testing(const VersionRule& version);

}  // namespace cairn
