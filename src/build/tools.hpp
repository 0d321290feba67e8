#pragma once

#include <optional>

#include "build/job.hpp"
#include "recipe/tool.hpp"

namespace cairn {

struct ToolSearch {
  std::optional<fs::path> found;
  Strings passed_over;  ///< Each says why a copy ahead of it does not fit: `/usr/bin/python3 is 3.6.8`.
};

/// The first copy on the caller's PATH, then in /usr/bin, that fits. One that must have a version is asked for it as a
/// build would run it, which also rules out a wrapper that works only in the caller's environment.
ToolSearch find_host_tool(const Tool& tool, const Site& site);

/// Where a tool is for this build, given that its dependencies are installed.
std::optional<fs::path> find_tool(const Tool& tool, const BuildJob& job);

/// The tools that a build needs and that neither the host nor one of its build dependencies supplies.
std::vector<Tool> missing_tools(const BuildJob& job);

/// cairn-step, which is installed beside cairn.
fs::path step_program(const Site& site);

}  // namespace cairn
