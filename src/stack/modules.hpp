#pragma once

#include <string>

#include "stack/stack.hpp"

namespace cairn {

/// For Lmod.
std::string lua_module(const Stack& stack, const Strings& loaded_modules);
/// For Environment Modules.
std::string tcl_module(const Stack& stack, const Strings& loaded_modules);

bool has_modules(const Stack& stack);
void write_modules(const Stack& stack);
void remove_modules(const Stack& stack);

/// Whether a plain `module load NAME` gives this stack, under both tools.
bool is_default_module(const Stack& stack);
void make_default_module(const Stack& stack);
/// A default that the site has set itself, for a module that is not cairn's.
std::optional<fs::path> foreign_default_module(const fs::path& root, const std::string& name);
/// For a name that has no stack left.
void remove_default_module(const fs::path& root, const std::string& name);

}  // namespace cairn
