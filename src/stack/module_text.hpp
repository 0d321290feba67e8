#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stack/module_set.hpp"

namespace cairn {

/// A stack without a family holds the ROCm or MPI that it was built with, compilers included. Its module offers those
/// only to an environment that has none. Beside another, it puts just its own package first.
struct Guest {
  Strings families;                                ///< The environment has one if such a module is loaded,
  Strings signs;                                   ///< or if one of these variables is set.
  std::set<std::string> variables;                 ///< Those of the stack's settings that come with the families.
  std::set<std::string> loads;                     ///< Likewise, the names of the stacks that it loads.
  std::map<std::string, Strings> own_directories;  ///< By search path: those in the package's own prefix.
};

/// What a module says and does, in neither language.
struct ModuleContent {
  Stack stack;
  std::vector<Stack> loads;
  Strings whatis;
  std::string help;
  std::string warning;  ///< Shown on loading.
  std::optional<Guest> guest;
};

ModuleContent content_of(const Module& module, const ModuleTree& tree);

/// How the modules of one package are found. All names are whole, as `rocm/6.4.3`.
struct ModuleNames {
  StringMap aliases;  ///< To hashed names.
  std::set<std::string> hidden;
  std::string default_module;
};

/// Marks the files that have no hash in their name as cairn's.
constexpr std::string_view generated_notice = "Written by cairn, which replaces or removes it as stacks come and go.";

/// Lua and Tcl both read a backslash before a special character, and `\n`, within double quotes.
std::string quoted_with(std::string_view special, std::string_view text);
/// Fit to be part of a variable's name.
std::string variable_word(std::string name);

// For Lmod.

std::string lua_module(const ModuleContent& content);
/// Loads `holder`. It can still unload the other `builds`, which may have had the name when a shell loaded it.
std::string lua_named_module(const Stack& holder, const std::vector<ModuleContent>& builds);
/// `present` with new lines for one package; empty if no package has any.
std::string lua_settings(std::string_view present, const std::string& package, const ModuleNames& names);

// For Environment Modules, where a name is an alias.

std::string tcl_module(const ModuleContent& content);
std::string tcl_settings(const ModuleNames& names);

}  // namespace cairn
