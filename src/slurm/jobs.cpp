#include "slurm/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "schedule/build_cost.hpp"
#include "schedule/ready_queue.hpp"

namespace cairn {
namespace {

/// With less work than this, a job waits in the queue for longer than it runs.
constexpr double small_job_cpu_seconds = 90;
constexpr double least_seconds_per_core = 30;
/// Where each job is charged for a node, packages share one until they keep it this long.
constexpr double whole_node_seconds = 1800;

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

std::vector<JobGroup> single_groups(const Plan& plan, const Nodes& work, const Site& site) {
  std::map<const Node*, JobGroup> groups;
  for (const Node* node : work) {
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

using JobGroups = std::vector<JobGroup>;

/// The later group joins the earlier. Nothing between them may be among its dependencies.
void join_groups(JobGroups& groups, JobGroups::iterator first, JobGroups::iterator second) {
  first->members.merge(second->members);
  first->dependencies.merge(second->dependencies);
  first->dependencies = without(first->dependencies, first->members);
  first->dependents = without(first->dependents, first->members);
  first->expected = both_demands(first->expected, second->expected);
  groups.erase(second);
}

bool join_two_alike(JobGroups& groups) {
  for (auto first = groups.begin(); first != groups.end(); ++first) {
    const auto second =
        std::find_if(first + 1, groups.end(), [&](const JobGroup& other) { return may_share_a_job(*first, other); });
    if (second == groups.end()) continue;
    join_groups(groups, first, second);
    return true;
  }
  return false;
}

/// Neighbours in this order would start at about the same time, so joining them delays least.
void sort_by_earliest_start(JobGroups& groups, int cores) {
  std::map<const Node*, double> starts;
  std::map<const Node*, double> ends;
  for (const JobGroup& group : groups) {
    double start = 0;
    for (const Node* dependency : group.dependencies) start = std::max(start, ends.at(dependency));
    for (const Node* member : group.members) {
      starts[member] = start;
      ends[member] = start + group.expected.wall_seconds(cores);
    }
  }
  std::ranges::stable_sort(groups, {}, [&](const JobGroup& group) { return starts.at(*group.members.begin()); });
}

/// Joins the shortest pair of neighbours again and again, so the longest builds keep their own jobs.
void pack(JobGroups& groups, const SlurmLimits& limits) {
  const int cores = static_cast<int>(limits.cores);
  sort_by_earliest_start(groups, cores);
  const auto seconds_of_pair = [&](JobGroups::iterator first) {
    return both_demands(first->expected, std::next(first)->expected).wall_seconds(cores);
  };
  while (groups.size() > 1) {
    auto shortest = groups.begin();
    for (auto first = groups.begin(); std::next(first) != groups.end(); ++first) {
      if (seconds_of_pair(first) < seconds_of_pair(shortest)) shortest = first;
    }
    const bool wastes_a_node = limits.whole_nodes && seconds_of_pair(shortest) <= whole_node_seconds;
    if (std::ssize(groups) <= limits.jobs && !wastes_a_node) return;
    join_groups(groups, shortest, std::next(shortest));
  }
}

long megabytes_with_margin(Bytes bytes) { return static_cast<long>(bytes * 5 / 4 / mebibyte) + 512; }

void size_job(SlurmJob& job, const BuildCost& expected, const SlurmLimits& limits) {
  const long useful_cores =
      std::lround(std::ceil(expected.cpu_seconds / std::max(expected.serial_seconds, least_seconds_per_core)));
  long cores = std::max(limits.whole_nodes ? limits.cores : std::min(useful_cores, limits.cores), limits.fewest_cores);

  const Bytes largest_step = std::max(expected.sizes.compile, expected.sizes.link);
  const long useful_memory = megabytes_with_margin(expected.sizes.compile * (cores - 1) + largest_step);
  long memory = limits.whole_nodes ? limits.memory : std::min(useful_memory, limits.memory);
  // A step that no smaller node can hold is worth the wait for a large one.
  if (memory > 0) memory = std::max(memory, std::min(megabytes_with_margin(largest_step), limits.largest_memory));
  // Slurm would add these cores itself, but only as best it can, and without regard to the other limits.
  cores = std::max(cores, std::min((memory + limits.memory_per_core - 1) / limits.memory_per_core, limits.cores));
  job.cores = static_cast<int>(cores);
  job.memory = std::min(memory, cores * limits.memory_per_core) * mebibyte;

  // The figures come from another machine, and time that is asked for but not used costs nothing.
  const long wanted = 10 + static_cast<long>(3 * expected.wall_seconds(job.cores) / 60);
  job.minutes = static_cast<int>(std::max(1L, std::min({wanted, limits.minutes, limits.core_minutes / cores})));
  job.restarts = static_cast<int>(10 + wanted / job.minutes);
}

/// The groups before `end` that hold some of `needed`, but for those that another of them already waits for.
std::vector<size_t> nearest_groups(const JobGroups& groups, size_t end, NodeSet needed) {
  std::vector<size_t> nearest;
  for (size_t index = end; index-- > 0;) {
    if (std::ranges::none_of(groups[index].members, [&](const Node* node) { return needed.contains(node); })) continue;
    nearest.insert(nearest.begin(), index);
    needed = without(needed, groups[index].dependencies);
  }
  return nearest;
}

Strings ids_of_jobs_for(const NodeSet& nodes, const StringMap& queued) {
  std::set<std::string> ids;
  for (const Node* node : nodes) {
    if (node->action != Action::installed && queued.contains(node->hash)) ids.insert(queued.at(node->hash));
  }
  return {ids.begin(), ids.end()};
}

std::string job_name_for(const NodeSet& members) {
  if (members.empty()) return "+stacks";
  return (*members.begin())->name + (members.size() > 1 ? fmt::format("+{}", members.size() - 1) : "");
}

}  // namespace

std::vector<SlurmJob> slurm_jobs(const Plan& plan, const Site& site, const SlurmLimits& limits,
                                 const StringMap& queued) {
  const Nodes pending = pending_nodes(plan);
  if (pending.empty()) return {};
  Nodes work = pending;
  std::erase_if(work, [&](const Node* node) { return queued.contains(node->hash); });
  JobGroups groups = single_groups(plan, work, site);
  while (join_two_alike(groups)) continue;

  JobGroup stacks;
  for (const JobGroup& group : groups) stacks.dependencies.insert(group.members.begin(), group.members.end());
  if (!groups.empty() && (limits.whole_nodes || std::ssize(groups) >= limits.jobs)) {
    pack(groups, limits);
    groups.push_back(std::move(stacks));
    join_groups(groups, groups.end() - 2, groups.end() - 1);
  } else {
    groups.push_back(std::move(stacks));
  }

  std::vector<SlurmJob> jobs;
  for (const JobGroup& group : groups) {
    SlurmJob job{job_name_for(group.members), Nodes(group.members.begin(), group.members.end()),
                 nearest_groups(groups, jobs.size(), group.dependencies)};
    job.publishes = &group == &groups.back();
    NodeSet needed = job.publishes ? NodeSet(pending.begin(), pending.end()) : NodeSet();
    for (const Node* member : group.members) needed.merge(prerequisites_of(plan, *member));
    job.after_ids = ids_of_jobs_for(needed, queued);
    size_job(job, group.expected, limits);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace cairn
