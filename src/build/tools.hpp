#pragma once

#include <functional>
#include <optional>
#include <string>

#include "build/job.hpp"

namespace cairn {

/// A build tool of the host. The distribution's comes before any on the caller's PATH, which modules change.
std::optional<fs::path> find_host_tool(const std::string& name, const Site& site);

/// The programs that a build needs and that neither the host nor one of its build dependencies supplies.
/// `programs_of` tells what a dependency that is not yet built will supply.
Strings missing_tools(const BuildJob& job, const std::function<Strings(const Node&)>& programs_of);

/// Where a tool is for this build, given that its dependencies are installed.
std::optional<fs::path> find_tool(const std::string& name, const BuildJob& job);

/// What a sandbox must show for a program outside the base system to work.
Paths installation_of(const fs::path& program, const Site& site);

/// cairn-step, which is installed beside cairn.
fs::path step_program(const Site& site);

}  // namespace cairn
