#include <algorithm>

#include "plan/plan.hpp"
#include "site/policy.hpp"

namespace cairn {
namespace {

bool goes_by_name(const Plan& plan, const Node& node, const std::string& name) {
  const auto serves = [&](const Edge& edge) { return edge.name == node.name && edge.virtual_name == name; };
  return name.empty() || name == node.name ||
         std::ranges::any_of(plan.nodes, [&](const Node& other) { return std::ranges::any_of(other.edges, serves); });
}

bool has_variants(const Node& node, const Variants& asked) {
  return std::ranges::all_of(asked, [&](const auto& variant) {
    const auto own = node.variants.find(variant.first);
    if (own == node.variants.end()) return false;
    return std::ranges::includes(own->second, variant.second) ||
           (own->second.empty() && variant.second == Values{"none"});
  });
}

/// A build that takes no features holds the bare processor, and one that takes no generic targets their members.
bool was_built_for(const Node& node, const GpuTarget& asked) {
  const GpuSupport& support = node.instructions.gpu;
  return std::ranges::any_of(node.gpu_targets, [&](const GpuTarget& built) {
    return built == asked || (!support.features && built == asked.bare()) ||
           (!support.generic && built.facts().generic == asked.processor());
  });
}

bool has_gpu_targets(const Nodes& packages, const std::string& list) {
  if (list.empty() || is_upstream_list(list)) return true;
  return std::ranges::all_of(parse_gpu_targets(list), [&](const GpuTarget& asked) {
    return std::ranges::all_of(packages,
                               [&](const Node* n) { return n->gpu_targets.empty() || was_built_for(*n, asked); });
  });
}

bool has_propagated(const Nodes& packages, const Variants& propagated) {
  return std::ranges::all_of(propagated, [&](const auto& variant) {
    return std::ranges::all_of(
        packages, [&](const Node* n) { return !n->variants.contains(variant.first) || has_variants(*n, {variant}); });
  });
}

bool fits_description(const Plan& plan, const Node& node, const PackageSpec& spec) {
  if (!goes_by_name(plan, node, spec.name) || !node.hash.starts_with(spec.hash)) return false;
  if (!spec.versions.contains(node.version) || !has_variants(node, spec.variants)) return false;
  if (spec.compiler && !is_described_by(node.compiler, *spec.compiler)) return false;
  if (!spec.target.empty() && !cpu_target_named(node.target).is_within(spec.target)) return false;
  for (const auto& [name, value] : spec.flags) {
    if (value != (node.flags.contains(name) ? node.flags.at(name) : "")) return false;
  }
  const Nodes packages = plan.closure({node.name}, true);
  return has_propagated(packages, spec.propagated) && has_gpu_targets(packages, spec.amdgpu_target);
}

}  // namespace

bool satisfies(const Plan& plan, const Node& node, const Spec& spec) {
  return fits_description(plan, node, spec.root) &&
         std::ranges::all_of(spec.dependencies, [&](const PackageSpec& part) {
           return std::ranges::any_of(plan.all_dependencies(node), [&](const Node* dependency) {
             return fits_description(plan, *dependency, part);
           });
         });
}

}  // namespace cairn
