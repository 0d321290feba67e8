#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "recipe/recipe.hpp"

namespace cairn {

/// The NAME of each `{NAME}`, but not of `${NAME}` or of the `{2,3}` in a regular expression.
Strings placeholders_in(std::string_view text);

/// Refuses a placeholder in `document` that can have no value, and a file that it names but that is not there.
/// Which packages lie under this one is known only in a plan, so any that `is_package` knows passes here.
void check_placeholders(const TomlValue& document, const Recipe& recipe,
                        const std::function<bool(const std::string&)>& is_package);

}  // namespace cairn
