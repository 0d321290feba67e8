#pragma once

#include <string>
#include <vector>

#include "recipe/release.hpp"

namespace cairn {

/// `releases` are its own and those of the bundle that it is released with, in their repositories' order.
/// `local_versions` take the place of any that it or they give the same number.
Recipe read_recipe(const std::string& name, const TomlValue& document, const std::vector<const Release*>& releases,
                   RecipeFiles files, const std::vector<VersionRule>& local_versions = {});

/// One of `[[versions]]`.
VersionRule read_version_rule(const TomlValue& value);

/// One `[variants.NAME]`.
VariantRule read_variant(const TomlValue& table);

}  // namespace cairn
