#pragma once

#include <functional>

#include "recipe/recipe.hpp"

namespace cairn {

/// Makes a path absolute, and leaves a URL alone.
using Locate = std::function<std::string(const TomlValue&)>;

/// Adds the `patches`, `args` and `versions` of a `[packages.NAME]` to those of earlier files.
void read_local_changes(const TomlValue& table, const Locate& locate, LocalChanges& changes);

}  // namespace cairn
