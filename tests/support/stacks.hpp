#pragma once

#include <map>
#include <string>

#include "support/workspace.hpp"

namespace cairn {

/// Runs cairn, throws what it said unless it succeeds, and gives its output without the final newline.
std::string cairn_says(const Workspace& workspace, const Strings& arguments);

/// A package without a compiler whose files are copied as they are. `rules` may hold keys and tables.
void copied_package(const Workspace& workspace, const std::string& name, const std::string& rules,
                    const std::map<std::string, std::string>& files, const std::string& version = "1.0");

/// A copied package whose one program, called like itself, prints `NAME VERSION`.
void greeting_package(const Workspace& workspace, const std::string& name, const std::string& rules = "",
                      const std::string& version = "1.0");

/// `name@version` of each package, or each stack, that `cairn list` shows.
Strings listed(const Workspace& workspace, const std::string& what = "packages");

/// The module that `cairn env SPEC` stands for, such as `rocm/6.4.3-abcdefg`.
std::string module_of(const Workspace& workspace, const std::string& spec);

/// What is wrong with the root: a listed package that lacks a file or a dependency, or a stack, module or default that
/// leads nowhere.
Strings flaws_of_root(const fs::path& root);

}  // namespace cairn
