#include "recipe/tool.hpp"

#include <algorithm>
#include <map>

#include "recipe/instruction_tables.hpp"

namespace cairn {
namespace {

Strings implied_tools(const Build& build) {
  // From 3.21, CMake takes a launcher for the linker. Meson is a script, for whichever python3 it finds.
  if (build.system == BuildSystem::cmake) return {"cmake@3.21:", "make"};
  if (build.system == BuildSystem::meson) return {"meson@0.59:", "ninja@1.8.2:", "python3@3.7:"};
  if (build.system == BuildSystem::autotools || build.system == BuildSystem::make) return {"make"};
  return {};
}

}  // namespace

Tool Tool::parse(std::string_view text) {
  const size_t at = text.find('@');
  Tool tool{std::string(trim(text.substr(0, at)))};
  if (tool.program.empty() || tool.program.find_first_of(" <>=") != std::string::npos) {
    throw malformed("'{}' does not name a program", text).with_hint("write NAME, or NAME@3.7: for 3.7 and later");
  }
  if (at != std::string_view::npos) tool.versions.push_back(VersionSet::parse(trim(text.substr(at + 1))));
  return tool;
}

std::string Tool::str() const {
  Strings ranges;
  for (const VersionSet& set : versions) ranges.push_back("@" + set.str());
  return program + join(ranges, " and ");
}

std::vector<Tool> tools_needed(const Build& build) {
  Strings written = implied_tools(build);
  written.insert(written.end(), build.tools.begin(), build.tools.end());
  if (!build.patches.empty()) written.emplace_back("patch");

  std::map<std::string, std::vector<VersionSet>> versions;
  for (const std::string& text : written) {
    const Tool tool = Tool::parse(text);
    std::vector<VersionSet>& sets = versions[tool.program];
    std::ranges::copy_if(tool.versions, std::back_inserter(sets),
                         [&](const VersionSet& set) { return std::ranges::count(sets, set) == 0; });
  }
  std::vector<Tool> tools;
  tools.reserve(versions.size());
  for (const auto& [program, sets] : versions) tools.push_back({program, sets});
  return tools;
}

std::vector<ToolRule> tool_rules(const Recipe& recipe) {
  std::vector<ToolRule> rules;
  for (const Tool& tool : tools_needed(recipe.common.build)) rules.push_back({tool, {.place = recipe.place}});
  for (const CaseRule& rule : recipe.cases) {
    Instructions added;
    merge_instructions(rule.table, added);
    for (const Tool& tool : tools_needed(added.build)) rules.push_back({tool, rule.when});
  }
  for (const LocalFix& fix : recipe.local_fixes) {
    if (!fix.argument) rules.push_back({{"patch"}, fix.when});
  }
  return rules;
}

}  // namespace cairn
