#include "build/tools.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "binary/file_walk.hpp"
#include "build/sandbox.hpp"
#include "build/tool_mounts.hpp"
#include "site/probe_cache.hpp"

namespace cairn {
namespace {

/// The first number with a dot that `--version` prints, or nothing.
Strings ask_version(const fs::path& program, const Site& site) try {
  ToolMounts tool_mounts;
  tool_mounts.add(program, site);
  Environment environment = {{"PATH", "/usr/bin:/bin"}, {"LC_ALL", "C"}};
  for (const auto& [name, file] : tool_mounts.libraries) {
    std::string& path = environment["LD_LIBRARY_PATH"];
    path += (path.empty() ? "" : ":") + file.parent_path().string();
  }
  Strings argv;
  if (!tool_mounts.readable.empty()) {
    append(tool_mounts.readable, site.sandbox_paths);
    argv = Sandbox(site).prefix({tool_mounts.readable});
  }
  argv.insert(argv.end(), {program, "--version"});
  const Outcome outcome = run({argv, environment, "/"});
  const std::string start = outcome.output.substr(0, 512);
  std::smatch match;
  if (!outcome.ok() || !std::regex_search(start, match, std::regex(R"(\d+(\.\d+)+)"))) return {};
  return {match.str()};
} catch (const Error&) {
  return {};
}

std::optional<Version> version_of(const fs::path& program, const Site& site) {
  const Environment& environment = site.host.environment;
  const fs::path real = real_path(program);
  const auto ask = [&] { return ask_version(program, site); };
  // The distribution's programs are what they are. What a site's wrapper runs may change under it.
  const bool is_wrapper = !is_in_base_system(real) && interpreter_of(real);
  const std::string libraries = is_in_base_system(real) ? "" : value_of(environment, "LD_LIBRARY_PATH");
  const Strings answer = is_wrapper ? ask() : cached_probe(program, "version " + libraries, environment, ask);
  return answer.empty() ? std::nullopt : std::optional(Version::parse(answer.front()));
}

/// Empty if it fits.
std::string misfit(const Tool& tool, const fs::path& program, const Site& site) {
  if (tool.versions.empty()) return {};
  const std::optional<Version> version = version_of(program, site);
  if (!version) return program.string() + " does not report a version in the build environment";
  const bool fits = std::ranges::all_of(tool.versions, [&](const VersionSet& set) { return set.contains(*version); });
  return fits ? "" : program.string() + " is " + version->str();
}

}  // namespace

ToolSearch find_host_tool(const Tool& tool, const Site& site) {
  ToolSearch search;
  std::set<fs::path> seen;
  for (const std::string& directory : split(value_of(site.host.environment, "PATH") + ":/usr/bin:/bin", ":")) {
    const auto program = directory.starts_with('/') ? find_program(tool.program, directory) : std::nullopt;
    if (!program || !seen.insert(real_path(program->parent_path())).second) continue;
    const std::string reason = misfit(tool, *program, site);
    if (reason.empty()) return {program->lexically_normal(), search.passed_over};
    search.passed_over.push_back(reason);
  }
  return search;
}

std::optional<fs::path> find_tool(const Tool& tool, const BuildJob& job) {
  for (const Node* input : job.plan.build_inputs(job.node)) {
    // An external's prefix may be /usr, with a copy of every tool in whatever version.
    auto found = find_program(tool.program, (job.prefixes.at(input->name) / "bin").string());
    if (found && (input->action != Action::external || misfit(tool, *found, job.site).empty())) return found;
  }
  return find_host_tool(tool, job.site).found;
}

std::vector<Tool> missing_tools(const BuildJob& job) {
  std::vector<Tool> missing = tools_needed(job.recipe());
  std::erase_if(missing, [&](const Tool& tool) { return find_tool(tool, job).has_value(); });
  if (missing.empty()) return missing;
  // A plan of format 1 does not say which programs a package supplies, so any build dependency may.
  if (job.plan.format == 1 && std::ranges::count(job.node.edges, Edge::Kind::build, &Edge::kind) > 0) return {};
  for (const Node* input : job.plan.build_inputs(job.node)) {
    std::erase_if(missing, [&](const Tool& tool) {
      return tool.program == input->name || std::ranges::count(input->instructions.programs, tool.program) > 0;
    });
  }
  return missing;
}

fs::path step_program(const Site& site) { return site.host.self.parent_path() / "cairn-step"; }

}  // namespace cairn
