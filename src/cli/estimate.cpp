#include "cli/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "schedule/build_cost.hpp"
#include "schedule/ready_queue.hpp"

namespace cairn {
namespace {

/// The plan's builds whose hashes are not in `counted` yet. They are added to it.
Nodes further_builds(const Plan& plan, std::set<std::string>& counted) {
  Nodes builds;
  for (const Node* node : pending_nodes(plan)) {
    if (node->action == Action::build && counted.insert(node->hash).second) builds.push_back(node);
  }
  return builds;
}

void add_builds(Estimate& estimate, const Plan& plan, const Nodes& builds, const Site& site) {
  const double earlier_cpu_seconds = estimate.cpu_seconds;
  std::map<std::string, double> seconds;
  for (const Node* node : builds) {
    const BuildCost expected = expected_cost(*node, site);
    const BuildSystem system = node->instructions.build.system;
    if (system == BuildSystem::bundle || (system == BuildSystem::merge && expected.cpu_seconds == 0)) continue;
    ++estimate.builds;
    if (expected.cpu_seconds == 0) estimate.unmeasured.push_back(node->name);
    estimate.cpu_seconds += expected.cpu_seconds;
    estimate.job_memory = std::max({estimate.job_memory, expected.sizes.compile, expected.sizes.link});
    estimate.stage = std::max(estimate.stage, expected.stage);
    estimate.installed += expected.installed;
    estimate.inodes += node->instructions.cost.inodes;
    seconds[node->name] = expected.wall_seconds(expected.jobs_at_once(site));
  }
  // The longest chain sets the time, unless the cores cannot get through the work that fast.
  estimate.wall_seconds +=
      std::max(critical_path(plan, seconds).first, (estimate.cpu_seconds - earlier_cpu_seconds) / site.jobs);
}

}  // namespace

Estimate estimate_for(const Plan& plan, const Site& site) {
  Estimate estimate;
  std::set<std::string> counted;
  add_builds(estimate, plan, further_builds(plan, counted), site);
  return estimate;
}

Estimate estimate_for(const Deployment& deployment, const Site& site) {
  Estimate estimate;
  std::set<std::string> counted;
  for (const DeploymentPart& part : deployment)
    add_builds(estimate, part.plan, further_builds(part.plan, counted), site);
  return estimate;
}

Nodes builds_in(const Deployment& deployment) {
  Nodes builds;
  std::set<std::string> counted;
  for (const DeploymentPart& part : deployment) append(builds, further_builds(part.plan, counted));
  return builds;
}

std::string estimate_text(const Estimate& estimate, const Site& site) {
  if (estimate.builds == estimate.unmeasured.size()) return "";
  std::string text = fmt::format("time:   about {} with -j {} ({} of CPU)\n", format_duration(estimate.wall_seconds),
                                 site.jobs, format_duration(estimate.cpu_seconds));
  if (estimate.job_memory > 0) {
    text += fmt::format(
        "memory: {} for the largest job{}\n", format_size(estimate.job_memory),
        estimate.job_memory > site.memory ? ", which is over the limit of " + format_size(site.memory) : "");
  }
  if (estimate.installed > 0 || estimate.stage > 0) {
    text += fmt::format("disk:   {} and {:.0f} inodes installed; {} for the largest build tree\n",
                        format_size(estimate.installed), estimate.inodes, format_size(estimate.stage));
  }
  if (!estimate.unmeasured.empty()) text += "not measured, so not counted: " + join(estimate.unmeasured, ", ") + "\n";
  return text;
}

Json estimate_json(const Estimate& estimate) {
  return {{"wall_seconds", std::lround(estimate.wall_seconds)},
          {"cpu_seconds", std::lround(estimate.cpu_seconds)},
          {"job_memory_bytes", estimate.job_memory},
          {"stage_bytes", estimate.stage},
          {"installed_bytes", estimate.installed},
          {"inodes", std::lround(estimate.inodes)},
          {"unmeasured", estimate.unmeasured}};
}

}  // namespace cairn
