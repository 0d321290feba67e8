#pragma once

#include <optional>
#include <string>

#include "stack/module_set.hpp"

// The files under modules/lua and modules/tcl. Each stack has one under its hashed name, which is hidden. The names
// that users see, and the default, refer to those.

namespace cairn {

/// Makes the files of the set's package match it. Each changes in one step, and before anything that refers to it.
/// Files that the site has put there stay.
void write_modules(const ModuleSet& set);
/// The stack's own files. Nothing refers to them any more.
void remove_module_files(const ModuleTree& tree, const Stack& stack);
bool has_module_file(const ModuleTree& tree, const Stack& stack);

/// What users load it by: the name that it wants, unless another build or a file of the site's has that.
std::string published_name(const ModuleSet& set, const Module& module);

/// A default that the site has set itself, for a module that is not cairn's.
std::optional<fs::path> foreign_default_module(const ModuleTree& tree, const std::string& name);

}  // namespace cairn
