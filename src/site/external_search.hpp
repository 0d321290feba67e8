#pragma once

#include <optional>
#include <vector>

#include "base/process.hpp"
#include "recipe/instructions.hpp"
#include "site/site.hpp"

namespace cairn {

/// The recipe's `expect` patterns that match nothing under `prefix`.
Strings missing_from(const fs::path& prefix, const ExternalRules& rules);

/// Nothing if the recipe has no way to tell, or if that way fails for this copy.
std::optional<Version> installed_version(const fs::path& prefix, const ExternalRules& rules,
                                         const Environment& environment);

/// The prefixes that PATH and CMAKE_PREFIX_PATH point into, and so those of the loaded modules, then /usr/local and
/// /usr.
Paths prefixes_in_use(const Environment& environment);

/// The copies of a package under `prefixes`, each once.
std::vector<External> find_externals(const std::string& name, const ExternalRules& rules, const Paths& prefixes,
                                     const Environment& environment);

/// What exists of the places that the recipe names.
Paths usual_prefixes(const ExternalRules& rules);

}  // namespace cairn
