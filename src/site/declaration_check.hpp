#pragma once

#include "base/error.hpp"
#include "base/process.hpp"
#include "recipe/instructions.hpp"
#include "site/compiler.hpp"

namespace cairn {

// Planning trusts what the site declares. Installing calls these first, and each throws if the declaration is untrue.

/// Its programs exist, and the C compiler reports the declared kind and version.
void check_compiler(const Compiler& compiler, const Environment& environment);

/// For an external that has no prefix, because its modules did not load when the plan was made.
Error unlocated_external(const std::string& label);

/// The prefix exists and holds what the recipe's `[external]` table expects, at the declared version.
void check_external(const std::string& name, const Version& version, const fs::path& prefix, const ExternalRules& rules,
                    const Environment& environment);

}  // namespace cairn
