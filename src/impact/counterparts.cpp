#include "impact/counterparts.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include "plan/part_names.hpp"

namespace cairn {
namespace {

const std::string& partition_of(const DeploymentPart& part) { return part.publication.partition.name; }

/// Modules that keep their names count most, then roots, and then packages.
std::array<int, 3> likeness(const DeploymentPart& before, const DeploymentPart& after) {
  std::array<int, 3> counts{};
  for (const Node& node : after.plan.nodes) {
    const Node* earlier = before.plan.find(node.name);
    if (!earlier) continue;
    const bool stays_root =
        std::ranges::count(before.plan.roots, node.name) > 0 && std::ranges::count(after.plan.roots, node.name) > 0;
    if (stays_root && wanted_module(before, node.name) == wanted_module(after, node.name)) ++counts[0];
    if (stays_root) ++counts[1];
    if (earlier->hash == node.hash) ++counts[2];
  }
  return counts;
}

std::vector<Counterparts> candidates_by_likeness(const Deployment& before, const Deployment& after) {
  std::vector<Counterparts> candidates;
  for (const DeploymentPart& part : after) {
    const bool is_new = std::ranges::count(before, partition_of(part), partition_of) == 0;
    for (const DeploymentPart& earlier : before) {
      if (partition_of(earlier) == (is_new ? "" : partition_of(part))) candidates.push_back({&earlier, &part});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Counterparts& pair) { return likeness(*pair.before, *pair.after); });
  return candidates;
}

}  // namespace

std::vector<Counterparts> counterparts_in(const Deployment& before, const Deployment& after) {
  if (before.size() == 1 && after.size() == 1) return {{&before.front(), &after.front()}};
  std::vector<Counterparts> pairs;
  for (const DeploymentPart& part : after) pairs.push_back({nullptr, &part});

  std::set<std::pair<const DeploymentPart*, std::string>> taken;
  for (const Counterparts& candidate : candidates_by_likeness(before, after)) {
    Counterparts& pair = *std::ranges::find(pairs, candidate.after, &Counterparts::after);
    if (!pair.before && taken.emplace(candidate.before, partition_of(*pair.after)).second) pair = candidate;
  }
  for (const DeploymentPart& part : before) {
    if (std::ranges::count(pairs, &part, &Counterparts::before) == 0) pairs.push_back({&part, nullptr});
  }
  return pairs;
}

}  // namespace cairn
