#include "slurm/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <regex>
#include <set>

#include "base/error.hpp"
#include "schedule/build_cost.hpp"
#include "schedule/ready_queue.hpp"

namespace cairn {
namespace {

/// With less work than this, a job waits in the queue for longer than it runs.
constexpr double small_job_cpu_seconds = 90;
constexpr double least_seconds_per_core = 30;

using NodeSet = std::set<const Node*>;  // Ordered as in the plan, whose vector holds them.

/// Packages that share a job, and the unfinished ones among their dependencies and dependents.
struct JobGroup {
  NodeSet members;
  NodeSet dependencies;
  NodeSet dependents;
  BuildCost expected;
};

/// A job must ask for something, so what nobody has measured gets a cautious guess.
BuildCost demand_to_request(const Node& node, const Site& site) {
  const bool compiles = node.action == Action::build && node.instructions.build.compiles();
  BuildCost expected = expected_cost(node, site);
  if (expected.cpu_seconds == 0) expected = compiles ? BuildCost{600, 60, {gibibyte, 2 * gibibyte}} : BuildCost{10, 10};
  expected.sizes.compile = std::max(expected.sizes.compile, 256 * mebibyte);
  return expected;
}

std::vector<JobGroup> single_groups(const Plan& plan, const Site& site) {
  std::map<const Node*, JobGroup> groups;
  for (const Node* node : pending_nodes(plan)) {
    JobGroup group{{node}, {}, {}, demand_to_request(*node, site)};
    for (const Node* prerequisite : prerequisites_of(plan, *node)) {
      if (!groups.contains(prerequisite)) continue;
      group.dependencies.insert(prerequisite);
      group.dependencies.merge(NodeSet(groups[prerequisite].dependencies));
    }
    for (const Node* dependency : group.dependencies) groups[dependency].dependents.insert(node);
    groups[node] = std::move(group);
  }
  std::vector<JobGroup> ordered;
  ordered.reserve(groups.size());
  for (auto& entry : groups) ordered.push_back(std::move(entry.second));
  return ordered;
}

BuildCost both_demands(const BuildCost& a, const BuildCost& b) {
  return {a.cpu_seconds + b.cpu_seconds,
          a.serial_seconds + b.serial_seconds,
          {std::max(a.sizes.compile, b.sizes.compile), std::max(a.sizes.link, b.sizes.link)}};
}

NodeSet without(NodeSet nodes, const NodeSet& unwanted) {
  std::erase_if(nodes, [&](const Node* node) { return unwanted.contains(node); });
  return nodes;
}

bool may_share_a_job(const JobGroup& a, const JobGroup& b) {
  return a.expected.cpu_seconds + b.expected.cpu_seconds <= small_job_cpu_seconds &&
         without(a.dependencies, b.members) == without(b.dependencies, a.members) &&
         without(a.dependents, b.members) == without(b.dependents, a.members);
}

/// The later group joins the earlier, which keeps every group after its dependencies.
bool join_two(std::vector<JobGroup>& groups) {
  for (auto first = groups.begin(); first != groups.end(); ++first) {
    const auto second =
        std::find_if(first + 1, groups.end(), [&](const JobGroup& other) { return may_share_a_job(*first, other); });
    if (second == groups.end()) continue;
    first->dependents = without(first->dependents, second->members);
    first->expected = both_demands(first->expected, second->expected);
    first->members.merge(second->members);
    groups.erase(second);
    return true;
  }
  return false;
}

void size_job(SlurmJob& job, const BuildCost& expected, const SlurmLimits& limits) {
  const double useful_cores =
      std::ceil(expected.cpu_seconds / std::max(expected.serial_seconds, least_seconds_per_core));
  job.cores = static_cast<int>(std::clamp<double>(useful_cores, 1, limits.cores));
  const Bytes at_once =
      expected.sizes.compile * (job.cores - 1) + std::max(expected.sizes.compile, expected.sizes.link);
  job.memory = std::min((at_once * 5 / 4 / mebibyte + 512) * mebibyte, limits.memory);
  // The figures come from another machine, and time that is asked for but not used costs nothing.
  const int wanted = 10 + static_cast<int>(3 * expected.wall_seconds(job.cores) / 60);
  job.minutes = std::min(wanted, limits.minutes.value_or(wanted));
  job.restarts = 10 + wanted / job.minutes;
}

/// The groups before `end` that hold some of `needed`, but for those that another of them already waits for.
std::vector<size_t> nearest_groups(const std::vector<JobGroup>& groups, size_t end, NodeSet needed) {
  std::vector<size_t> nearest;
  for (size_t index = end; index-- > 0;) {
    if (!needed.contains(*groups[index].members.begin())) continue;
    nearest.insert(nearest.begin(), index);
    needed = without(needed, groups[index].dependencies);
  }
  return nearest;
}

}  // namespace

std::vector<SlurmJob> slurm_jobs(const Plan& plan, const Site& site, const SlurmLimits& limits) {
  std::vector<JobGroup> groups = single_groups(plan, site);
  while (join_two(groups)) continue;

  std::vector<SlurmJob> jobs;
  NodeSet everything;
  for (const JobGroup& group : groups) {
    SlurmJob job{(*group.members.begin())->name, Nodes(group.members.begin(), group.members.end()),
                 nearest_groups(groups, jobs.size(), group.dependencies)};
    if (group.members.size() > 1) job.name += fmt::format("+{}", group.members.size() - 1);
    size_job(job, group.expected, limits);
    jobs.push_back(std::move(job));
    everything.insert(group.members.begin(), group.members.end());
  }
  jobs.push_back({"+stacks", {}, nearest_groups(groups, groups.size(), everything)});
  size_job(jobs.back(), {}, limits);
  return jobs;
}

std::optional<int> parse_slurm_minutes(std::string_view text) {
  const std::string time = lower(trim(text));
  if (time.empty() || time == "infinite" || time == "unlimited") return std::nullopt;
  std::smatch parts;
  if (!std::regex_match(time, parts, std::regex(R"((?:(\d{1,4})-)?(\d{1,6})(?::(\d{1,4}))?(?::(\d{1,4}))?)"))) {
    throw malformed("'{}' is not a Slurm time limit", text).with_hint("write minutes, H:MM:SS or DAYS-H:MM");
  }
  const auto number = [&](size_t part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
  const bool starts_with_hours = parts[1].matched || parts[4].matched;
  const int minutes = starts_with_hours ? (number(1) * 24 + number(2)) * 60 + number(3) + (number(4) + 59) / 60
                                        : number(2) + (number(3) + 59) / 60;
  return minutes == 0 ? std::nullopt : std::optional(minutes);
}

}  // namespace cairn
