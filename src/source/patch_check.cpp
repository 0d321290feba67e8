#include "source/patch_check.hpp"

#include <set>

#include "recipe/instructions_json.hpp"
#include "recipe/resolve.hpp"
#include "source/replacement.hpp"
#include "source/source_cache.hpp"

namespace cairn {
namespace {

/// Each distinct pairing of sources and edits: with the defaults, and under each case's condition.
std::vector<Node> patched_builds(const Recipe& recipe, const Version& version) {
  std::vector<Spec> assumptions(1);
  for (const CaseRule& rule : recipe.cases) {
    if (rule.when.root.versions.contains(version)) assumptions.push_back(rule.when);
  }
  std::vector<Node> builds;
  std::set<std::string> seen;
  for (const Spec& assumed : assumptions) {
    const Instructions whole = resolve_assuming(recipe, version, assumed);
    const Instructions part{.sources = whole.sources,
                            .build = {.patches = whole.build.patches, .replace = whole.build.replace},
                            .files = whole.files};
    if (part.build.patches.empty() && part.build.replace.empty()) continue;
    if (!seen.insert(json_text(hashed_instructions(part))).second) continue;
    builds.push_back({.name = recipe.name, .version = version, .instructions = part});
  }
  return builds;
}

std::string patch_complaint(const std::string& output) {
  std::string file;
  for (const std::string& line : lines_of(output)) {
    constexpr std::string_view start = "patching file ";
    if (line.starts_with(start)) {
      file = line.substr(start.size()) + ": ";
    } else if (!contains(line, " succeeded at ") && !line.starts_with('(')) {
      return (line.starts_with("Hunk") || line.starts_with("Reversed") ? file : "") + line;
    }
  }
  return "patch failed";
}

void try_patches(const Node& build, const Place& place, const Site& site, const SourceCache& sources,
                 PatchVerdict& verdict) {
  const TemporaryDirectory scratch(site.stage, "patches");
  const fs::path tree = scratch.path() / "source";
  const Source* served = sources.unpack(build, tree, scratch.path() / "resources").main;
  std::string trying;
  try {
    for (const std::string& name : build.instructions.build.patches) {
      trying = name;
      write_file(scratch.path() / "patch", build.instructions.files.at(name));
      const Outcome outcome = run({.argv = {"patch", "-p1", "--batch", "--forward", "-i", scratch.path() / "patch"},
                                   .environment = {{"PATH", value_of(site.host.environment, "PATH")}},
                                   .directory = tree});
      if (!outcome.ok())
        throw failure("{} does not apply to {}: {}", name, build.label(), patch_complaint(outcome.output));
    }
    for (const Replacement& edit : build.instructions.build.replace) {
      trying = "the replacement in " + edit.file;
      apply_replacement(edit, edit.new_text, tree, build.label());
    }
  } catch (const Error& error) {
    if (!served || served->prepare.empty()) return verdict.problems.push_back(error.at(place));
    verdict.unchecked.push_back(fmt::format("{} of {}: it needs the source's 'prepare' steps", trying, build.label()));
  }
}

}  // namespace

PatchVerdict check_patches(const Recipe& recipe, const Site& site, const Report& report) {
  PatchVerdict verdict;
  for (const VersionRule& rule : recipe.versions) {
    for (const Node& build : patched_builds(recipe, rule.version)) {
      const SourceCache sources(site, report);
      try {
        sources.fetch({&build});
      } catch (const Error& error) {
        verdict.unchecked.push_back(fmt::format("the patches of {}: {}", build.label(), error.what()));
        continue;
      }
      try_patches(build, rule.place, site, sources, verdict);
    }
  }
  return verdict;
}

}  // namespace cairn
