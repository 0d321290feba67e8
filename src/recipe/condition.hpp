#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recipe/recipe.hpp"

namespace cairn {

/// A spec without a name.
Spec read_condition(const TomlValue& value);
/// The table's `when`; the condition that always holds if it has none.
Spec read_when(const TomlValue& table);
/// `untested`: true, false, a condition or a list of conditions.
std::vector<Spec> read_untested(const TomlValue& table);
Strings read_ran_on(const TomlValue& table);

/// Lower case, with `_` for `-`, as specs spell it.
std::string variant_key(std::string_view name);

/// Those that `resolve` may ask about.
std::vector<const Spec*> conditions_to_resolve(const Recipe& recipe);
/// Every spec in the recipe that is a condition on the package itself.
std::vector<const Spec*> conditions_of(const Recipe& recipe);

/// Why no build of `recipe` can have the variants that `spec` asks for, or nothing if one can.
std::optional<Error> unknown_variant_in(const PackageSpec& spec, const Recipe& recipe);

}  // namespace cairn
