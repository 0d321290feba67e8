#pragma once

#include <string>

#include "support/workspace.hpp"

namespace cairn {

/// The end of a recipe for a package that plain make builds.
constexpr const char* built_by_make = "[build]\nsystem = \"make\"\n";

/// Whether bubblewrap can seal a build on this host.
bool host_has_sandbox();

/// A configuration file that turns the sandbox off, for builds that must see each other or the test.
std::string no_sandbox_config(const Workspace& workspace);

/// The prefix of an installed package.
fs::path location_of(const Workspace& workspace, const std::string& spec);

size_t occurrences(const std::string& text, const std::string& part);

}  // namespace cairn
