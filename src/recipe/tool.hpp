#pragma once

#include <string>
#include <vector>

#include "recipe/recipe.hpp"

namespace cairn {

/// A program that a build runs.
struct Tool {
  std::string program;
  std::vector<VersionSet> versions;  ///< Its version must be in each. With none, it is not asked for its version.

  /// From `NAME` or `NAME@VERSIONS`.
  static Tool parse(std::string_view text);
  std::string str() const;
};

/// Those of the build system, of patching, and of `tools`, each program once.
std::vector<Tool> tools_needed(const Build& build);

/// A tool that a recipe needs under a condition.
struct ToolRule {
  Tool tool;
  Spec when;
};

/// `tools_needed` before the conditions are decided. Where a case replaces `system`, the tools of the replaced one are
/// still listed.
std::vector<ToolRule> tool_rules(const Recipe& recipe);

}  // namespace cairn
