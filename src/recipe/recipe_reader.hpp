#pragma once

#include <string>
#include <vector>

#include "recipe/recipe.hpp"

namespace cairn {

/// A file under `releases/`: one more version of a bundle, and the versions of its components.
struct ReleaseDocument {
  std::string version;
  TomlValue table;
};

Recipe read_recipe(const std::string& name, const TomlValue& document, const std::vector<ReleaseDocument>& releases,
                   RecipeFiles files);

}  // namespace cairn
