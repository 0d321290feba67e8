#include "build/tools.hpp"

#include <algorithm>

#include "build/sandbox.hpp"
#include "recipe/resolve.hpp"

namespace cairn {

std::optional<fs::path> find_host_tool(const std::string& name, const Site& site) {
  const auto found = find_program(name, "/usr/bin:/bin:" + value_of(site.host.environment, "PATH"));
  return found ? std::optional(fs::absolute(*found)) : std::nullopt;
}

std::optional<fs::path> find_tool(const std::string& name, const BuildJob& job) {
  for (const Node* input : job.plan.build_inputs(job.node)) {
    if (auto found = find_program(name, (job.prefixes.at(input->name) / "bin").string())) return found;
  }
  return find_host_tool(name, job.site);
}

Strings missing_tools(const BuildJob& job, const std::function<Strings(const Node&)>& programs_of) {
  Strings missing = programs_needed(job.recipe());
  std::erase_if(missing, [&](const std::string& name) { return find_tool(name, job).has_value(); });
  if (missing.empty()) return missing;
  for (const Node* input : job.plan.build_inputs(job.node)) {
    for (const std::string& supplied : programs_of(*input)) std::erase(missing, supplied);
  }
  return missing;
}

Paths installation_of(const fs::path& program, const Site& site) {
  const fs::path home = value_of(site.host.environment, "HOME");
  Paths directories;
  for (const fs::path& file : {program, fs::weakly_canonical(program)}) {
    const fs::path directory = file.parent_path();
    const fs::path prefix = directory.parent_path();
    directories.push_back(directory.filename() == "bin" && !is_within(home, prefix) ? prefix : directory);
  }
  return directories;
}

fs::path step_program(const Site& site) { return site.host.self.parent_path() / "cairn-step"; }

}  // namespace cairn
