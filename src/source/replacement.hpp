#pragma once

#include "base/files.hpp"
#include "recipe/instructions.hpp"

namespace cairn {

/// Edits the files under `tree`, with `new_text` as the expanded form of the edit's own. It is an error if no file
/// holds the old text. `package` names the recipe there.
void apply_replacement(const Replacement& edit, const std::string& new_text, const fs::path& tree,
                       const std::string& package);

}  // namespace cairn
