#include "stack/switching.hpp"

#include <set>

#include "stack/current.hpp"
#include "stack/membership.hpp"
#include "stack/rollout.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

Switched installed_for(const DeploymentPart& part, const std::string& root, const Store& store) {
  const Node& node = part.plan.at(root);
  const ModuleSet set({store.root(), part.publication.partition.name}, root);
  const Module* module = set.find({.hash = stack_hash(part.plan, node)}, part.publication.suffix_of(root));
  if (module == nullptr) {
    throw failure("the file's {} is not installed{}, so nothing was switched", node.label(), set.tree().where())
        .with_hint("run 'cairn install --no-default' with the same file first");
  }
  refuse_if_damaged(module->stack);
  refuse_foreign_pointer(set.tree(), root);
  return {set.tree(), module->stack, module->suffix};
}

}  // namespace

Switched adopt(const Store& store, const Stack& stack, const std::string& partition, const Report& report) {
  refuse_if_damaged(stack);
  const Plan plan = recorded_plan(stack.tree);
  const Pin pin(store, plan, report);
  const Publication publication{partition.empty() ? Partition() : partition_named(store, partition)};
  return {{store.root(), partition},
          publish_stack(store, plan, plan.at(stack.name), publication, Standing::chosen, new_rollout(), report)};
}

std::vector<Switched> make_current(const Store& store, std::vector<Switched> matches, const Report& report) {
  const Lease lease = take_stacks_lease(store, report);
  const RolloutId rollout = new_rollout();
  for (Switched& match : matches) {
    ModuleSet set(match.tree, match.stack.name);
    const Module* module = set.find(match.stack);
    if (module == nullptr) throw failure("{} has just been uninstalled", match.stack.label());
    match.suffix = module->suffix;
    promote(set, match.stack, {Standing::chosen, rollout, match.suffix}, lease);
  }
  return matches;
}

std::vector<Switched> switch_to(const Store& store, const Deployment& deployment, const Report& report) {
  const auto all_installed = [&] {
    std::vector<Switched> all;
    for (const DeploymentPart& part : deployment) {
      for (const std::string& root : part.plan.roots) all.push_back(installed_for(part, root, store));
    }
    return all;
  };
  all_installed();  // Explains, without creating a root.
  store.open_for_writing();
  const Lease lease = take_stacks_lease(store, report);
  std::vector<Switched> all = all_installed();
  const RolloutId rollout = new_rollout();
  auto next = all.begin();
  for (const DeploymentPart& part : deployment) {
    for (const std::string& root : part.plan.roots) {
      ModuleSet set(next->tree, root);
      promote(set, next++->stack, promotion_in(set, part.publication, Standing::chosen, rollout), lease);
    }
  }
  return all;
}

std::vector<Switched> switch_back(const Store& store, const std::vector<TreeAndName>& wanted, bool defaults_only,
                                  const Report& report) {
  const auto sets_with_default = [&] {
    std::vector<ModuleSet> sets;
    std::set<fs::path> seen;
    for (const auto& [tree, name] : wanted) {
      if (ModuleSet set(tree, name); set.current() && seen.insert(tree.stacks() / name).second)
        sets.push_back(std::move(set));
    }
    if (!sets.empty()) return sets;
    throw failure("{} has no stack called {}", store.root().string(), wanted.front().second)
        .with_hint("'cairn list' shows them");
  };
  sets_with_default();  // Explains, without creating a root.
  store.open_for_writing();
  const Lease lease = take_stacks_lease(store, report);
  std::vector<ModuleSet> sets = sets_with_default();
  std::vector<Switched> switched;
  for (const auto& [tree, module] : roll_back(sets, defaults_only, lease))
    switched.push_back({tree, module.stack, module.suffix});
  if (!switched.empty()) return switched;
  throw failure("no stack is left that was current before {}", sets.front().current()->stack.module_name())
      .with_hint("'cairn switch SPEC' chooses any that is installed");
}

}  // namespace cairn
