#pragma once

#include <string>

#include "base/json.hpp"
#include "recipe/recipe.hpp"

namespace cairn {

/// What a user needs to know of a package to write a spec for it.
Json overview_json(const Recipe& recipe);
std::string overview_text(const Recipe& recipe);

/// Two columns, with the second ones aligned. Every line starts with `indent`.
std::string aligned_pairs(const std::vector<std::pair<std::string, std::string>>& rows, std::string_view indent);

}  // namespace cairn
