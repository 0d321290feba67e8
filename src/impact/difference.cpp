#include "impact/difference.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "plan/part_names.hpp"
#include "recipe/instructions_json.hpp"

namespace cairn {
namespace {

using DifferencesByName = std::map<std::string, PackageDifference>;

/// Why a plan has the package.
Cause demand_for(const Plan& plan, const Node& node, const std::string& tense) {
  Strings dependents;
  for (const Node& other : plan.nodes) {
    if (std::ranges::count(other.edges, node.name, &Edge::name) > 0) dependents.push_back(other.name);
  }
  const bool is_root = std::ranges::count(plan.roots, node.name) > 0;
  return {Cause::Kind::dependency, tense + (is_root ? "requested" : "needed by " + first_few(dependents))};
}

std::optional<PackageDifference> difference_in_rules(const Node& before, const Node& after) {
  const auto rules_of = [](const Node& node) {
    return instructions_to_json({.stack = node.instructions.stack, .module = node.instructions.module});
  };
  const Json old_rules = rules_of(before);
  const Json new_rules = rules_of(after);
  PackageDifference difference{PackageDifference::Kind::rules, &before, &after};
  for (const std::string table : {"stack", "module"}) {
    if (old_rules.value(table, Json()) != new_rules.value(table, Json()))
      difference.causes.push_back({Cause::Kind::recipe, table + " rules changed"});
  }
  return difference.causes.empty() ? std::nullopt : std::optional(difference);
}

/// Names the changed packages below it, and returns its dependency that is nearest to one.
const PackageDifference* trace_origins(PackageDifference& difference, const DifferencesByName& known) {
  using Kind = PackageDifference::Kind;
  const PackageDifference* nearest = nullptr;
  std::set<std::string> origins;
  for (const Edge& edge : difference.after->edges) {
    const auto found = known.find(edge.name);
    if (found == known.end() || found->second.kind > Kind::dependent) continue;
    const PackageDifference& below = found->second;
    origins.insert(below.origins.begin(), below.origins.end());
    if (below.kind == Kind::changed) origins.insert(edge.name);
    if (!nearest || below.chain.size() < nearest->chain.size()) nearest = &below;
  }
  difference.origins.assign(origins.begin(), origins.end());
  return nearest;
}

std::optional<PackageDifference> difference_in(const Node& node, const Plan& before, const Plan& after,
                                               const DifferencesByName& known) {
  using Kind = PackageDifference::Kind;
  const Node* earlier = before.find(node.name);
  if (!earlier) return PackageDifference{Kind::added, nullptr, &node, {demand_for(after, node, "")}};
  if (earlier->hash == node.hash) return difference_in_rules(*earlier, node);

  PackageDifference difference{Kind::changed, earlier, &node, causes_between(before, after, node.name)};
  const PackageDifference* nearest = trace_origins(difference, known);
  if (nearest)
    std::erase_if(difference.causes, [](const Cause& cause) { return cause.kind == Cause::Kind::inherited; });
  if (!difference.causes.empty()) return difference;
  if (!nearest) throw malformed("the record of {} does not match its hash", node.label());
  difference.kind = Kind::dependent;
  difference.causes = nearest->causes;
  difference.chain = followed_by({nearest->after->name}, nearest->chain);
  return difference;
}

Strings differences_in_request(const Plan& before, const Plan& after) {
  Strings notes;
  for (const Node& node : after.nodes) {
    const bool was_root = std::ranges::count(before.roots, node.name) > 0;
    const bool is_root = std::ranges::count(after.roots, node.name) > 0;
    if (was_root != is_root && before.find(node.name))
      notes.push_back(node.name + (is_root ? " is now requested itself" : " is now only a dependency"));
  }
  if (before.gpu_targets != after.gpu_targets) {
    const auto listed = [](const Plan& plan) {
      return plan.gpu_targets.empty() ? "none" : format_gpu_targets(plan.gpu_targets);
    };
    notes.push_back(fmt::format("the stacks' amdgpu_target {} -> {}", listed(before), listed(after)));
  }
  return notes;
}

Strings differences_in_modules(const DeploymentPart& before, const DeploymentPart& after) {
  Strings notes;
  for (const std::string& root : after.plan.roots) {
    if (std::ranges::count(before.plan.roots, root) == 0) continue;
    const std::string old_name = wanted_module(before, root);
    const std::string new_name = wanted_module(after, root);
    const bool gave_way = std::ranges::count(before.publication.alternatives, root) > 0;
    const bool gives_way = std::ranges::count(after.publication.alternatives, root) > 0;
    if (before.publication.suffix_of(root) != after.publication.suffix_of(root))
      notes.push_back(fmt::format("module {} -> {}", old_name, new_name));
    if (old_name == new_name && gave_way != gives_way)
      notes.push_back(new_name + (gives_way ? " is no longer the default" : " becomes the default"));
  }
  return notes;
}

}  // namespace

Difference difference_between(const Counterparts& pair) {
  const Plan nothing;
  const Plan& before = pair.before ? pair.before->plan : nothing;
  const Plan& after = pair.after ? pair.after->plan : nothing;
  Difference difference;
  if (pair.before && pair.after)
    difference.notes =
        followed_by(differences_in_request(before, after), differences_in_modules(*pair.before, *pair.after));
  DifferencesByName known;
  for (const Node& node : after.nodes) {
    if (const std::optional<PackageDifference> found = difference_in(node, before, after, known)) {
      difference.packages.push_back(known[node.name] = *found);
    } else {
      ++difference.unchanged;
    }
  }
  for (const Node& node : before.nodes) {
    if (!after.find(node.name))
      difference.packages.push_back(
          {PackageDifference::Kind::removed, &node, nullptr, {demand_for(before, node, "was ")}});
  }
  std::ranges::stable_sort(difference.packages, {}, &PackageDifference::kind);
  return difference;
}

}  // namespace cairn
