#include "stack/membership.hpp"

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "plan/hash.hpp"
#include "recipe/instructions_json.hpp"

namespace cairn {
namespace {

const Node& dependency_to_load(const Plan& plan, const Node& node, const std::string& name) {
  const auto edge = std::ranges::find(node.edges, name, &Edge::virtual_name);
  for (const Node* dependency : plan.runtime_dependencies(node)) {
    if (dependency->name == (edge == node.edges.end() ? name : edge->name)) return *dependency;
  }
  throw malformed("the module of {} loads {}, which it does not need to run", node.name, name)
      .with_hint("add it to 'depends', or put 'loads' under the same condition as the dependency");
}

/// What a recipe says beyond the package's own hash.
std::string rules_fingerprint(const Instructions& all) {
  Instructions rules{.stack = all.stack, .module = all.module, .checks = all.checks};
  for (const SelfCheck& check : all.checks) {
    for (const std::string& name : check.files) {
      if (const auto file = all.files.find(name); file != all.files.end()) rules.files.insert(*file);
    }
  }
  return sha256_of_text(json_text(instructions_to_json(rules)));
}

}  // namespace

Membership membership_of(const Plan& plan, const Node& node) {
  Nodes needed = plan.runtime_closure(node);
  std::set<std::string> to_load;
  std::set<std::string> elsewhere;
  Membership membership;
  for (auto next = needed.rbegin(); next != needed.rend(); ++next) {
    const Node& package = **next;
    if (elsewhere.contains(package.name)) continue;
    if (to_load.contains(package.name)) {
      membership.loaded.push_back(&package);
      for (const Node* covered : plan.runtime_dependencies(package)) elsewhere.insert(covered->name);
      continue;
    }
    membership.members.push_back(&package);
    if (package.action == Action::external) continue;  // It has no dependencies in the plan, so none to load.
    for (const std::string& name : package.instructions.module.loads) {
      to_load.insert(dependency_to_load(plan, package, name).name);
    }
  }
  std::ranges::reverse(membership.members);
  std::ranges::reverse(membership.loaded);
  return membership;
}

std::string stack_hash(const Plan& plan, const Node& node) {
  Strings record = {"stack 1", "amdgpu_target " + format_gpu_targets(plan.gpu_targets)};
  Nodes packages = plan.runtime_dependencies(node);
  std::ranges::sort(packages, {}, &Node::name);
  packages.push_back(&node);
  for (const Node* package : packages) {
    record.push_back(fmt::format("{} {} {}", package->name, package->hash, rules_fingerprint(package->instructions)));
    const Instructions rules{.stack = package->instructions.stack, .module = package->instructions.module};
    for (const auto& [name, value] : uncovered_placeholders(plan, *package, rules)) {
      if (!name.starts_with("amdgpu_target")) record.push_back(fmt::format("{{{}}} {}", name, json_text(value)));
    }
  }
  return hash_of(record);
}

}  // namespace cairn
