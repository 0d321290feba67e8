#include "solve/gpu_rendering.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>

namespace cairn {
namespace {

/// The processors that every library among its dependencies is built for.
std::string processors_under(const Plan& plan, const Node& node) {
  std::optional<std::set<std::string>> common;
  for (const Node* dependency : plan.all_dependencies(node)) {
    std::set<std::string> shared;
    for (const GpuTarget& target : dependency->gpu_targets) {
      if (!common || common->contains(target.processor())) shared.insert(target.processor());
    }
    if (!dependency->gpu_targets.empty()) common = shared;
  }
  return common ? join(*common, ",") : "";
}

GpuTargets upstream_targets_of(Plan& plan, const Node& node) {
  std::string list = node.instructions.gpu.upstream;
  if (list.empty()) {
    list = processors_under(plan, node);
    if (list.empty()) {
      throw failure("the recipe of {} has no list for amdgpu_target=upstream", node.label())
          .with_hint("name the targets, as in amdgpu_target=gfx90a");
    }
    plan.notes.push_back(node.name + " has no upstream list, so it follows the libraries that it depends on");
  }
  GpuTargets kept;
  GpuTargets dropped;
  for (const GpuTarget& target : parse_gpu_targets(list)) {
    (can_be_built_for(plan, node, target.facts()) ? kept : dropped).push_back(target);
  }
  if (!dropped.empty()) {
    plan.notes.push_back(fmt::format("{} leaves {} out of its upstream list, as this plan cannot build for it",
                                     node.name, format_gpu_targets(dropped)));
  }
  return kept;
}

GpuTargets members_to_build(const Plan& plan, const Node& node, const GpuTarget& generic) {
  GpuTargets members;
  for (const std::string& name : generic.facts().members()) {
    const GpuProcessor& member = *find_gpu_processor(name);
    if (can_be_built_for(plan, node, member))
      members.push_back(GpuTarget::of(member, generic.sramecc(), generic.xnack()));
  }
  return members;
}

}  // namespace

bool is_listed_in(const Strings& globs, const GpuProcessor& processor) {
  const auto is_listed = [&](const std::string& name) { return any_glob_matches(globs, name); };
  return is_listed(processor.name) || (processor.is_generic() && std::ranges::any_of(processor.members(), is_listed));
}

bool can_be_built_for(const Plan& plan, const Node& node, const GpuProcessor& processor) {
  const GpuSupport& own = node.instructions.gpu;
  if (any_glob_matches(own.unsupported, processor.name)) return false;
  if (!own.supported.empty() && !is_listed_in(own.supported, processor)) return false;
  return std::ranges::all_of(plan.all_dependencies(node), [&](const Node* dependency) {
    const std::optional<int>& llvm = dependency->instructions.gpu.llvm;
    return !llvm || processor.is_known_to(*llvm);
  });
}

GpuTargets render_gpu_targets(Plan& plan, const Node& node, GpuTargets wanted, bool upstream) {
  if (upstream) append(wanted, upstream_targets_of(plan, node));
  const GpuSupport& support = node.instructions.gpu;
  std::set<GpuTarget> rendered;
  for (const GpuTarget& target : wanted) {
    const bool expands = target.facts().is_generic() && !support.generic;
    GpuTargets forms = expands ? members_to_build(plan, node, target) : GpuTargets{target};
    for (GpuTarget& form : forms) {
      if (!support.features) form = form.bare();
      rendered.insert(form);
    }
    if (forms == GpuTargets{target}) continue;
    plan.notes.push_back(fmt::format("{} takes no {}, so it builds {} for {}", node.name,
                                     expands ? "generic targets" : "target features", format_gpu_targets(forms),
                                     target.str()));
  }
  // Parsing refuses a list that has come to hold both a processor and one of its modes.
  return rendered.empty() ? GpuTargets{} : parse_gpu_targets(format_gpu_targets({rendered.begin(), rendered.end()}));
}

}  // namespace cairn
