#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/request.hpp"
#include "stack/current.hpp"
#include "stack/membership.hpp"
#include "stack/modules.hpp"
#include "stack/rollout.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

/// A stack that a name in a module tree stands for once the command is done.
struct Switched {
  ModuleTree tree;
  Stack stack;
  std::string suffix;
};

std::vector<ModuleTree> own_trees(const Store& store, const std::string& partition) {
  std::vector<ModuleTree> trees = module_trees_of(store, partition);
  std::erase_if(trees, [&](const ModuleTree& tree) { return tree.root != store.root(); });
  return trees;
}

/// In each tree that offers a stack for the spec. It has to be the only one there.
std::vector<Switched> matches_in_trees(const Store& store, const Spec& spec, const std::vector<Stack>& stacks,
                                       const std::string& partition) {
  std::vector<Switched> matches;
  for (const ModuleTree& tree : own_trees(store, partition)) {
    std::vector<Stack> offered = stacks;
    std::erase_if(offered, [&](const Stack& stack) { return !has_module_file(tree, stack); });
    if (offered.size() > 1) throw ambiguity(spec, offered);
    if (offered.empty()) continue;
    refuse_if_damaged(offered.front());
    refuse_foreign_pointer(tree, offered.front().name);
    matches.push_back({tree, offered.front()});
  }
  return matches;
}

/// An upstream's stack is published again in the root, which cannot change the upstream's default.
Switched adopt(const Store& store, const Stack& stack, const std::string& partition, const Report& report) {
  refuse_if_damaged(stack);
  const Plan plan = recorded_plan(stack.tree);
  const Pin pin(store, plan, report);
  const Publication publication{partition.empty() ? Partition() : partition_named(store, partition)};
  return {{store.root(), partition},
          publish_stack(store, plan, plan.at(stack.name), publication, Standing::chosen, new_rollout(), report)};
}

std::vector<Switched> switch_to(const Store& store, const Spec& spec, const std::string& partition,
                                const Report& report) {
  std::vector<Stack> stacks = find_stacks(store, spec);
  keep_those_of(partition, store, stacks);
  if (stacks.empty()) {
    throw failure("no stack in {} matches '{}'", ModuleTree{store.root(), partition}.top().string(), spec.str())
        .with_hint("'cairn list' shows them");
  }
  store.open_for_writing();
  std::vector<Switched> matches = matches_in_trees(store, spec, stacks, partition);
  if (matches.empty() && stacks.size() > 1) throw ambiguity(spec, stacks);
  if (matches.empty()) return {adopt(store, stacks.front(), partition, report)};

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

using TreeAndName = std::pair<ModuleTree, std::string>;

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

void print_switched(const std::vector<Switched>& all, const Context& context) {
  Json stacks = Json::array();
  std::string text;
  for (const auto& [tree, stack, suffix] : all) {
    const bool is_current = current_link_target(tree, stack.name).filename() == stack.tree.filename();
    stacks.push_back({{"name", stack.name},
                      {"hash", stack.hash},
                      {"module", stack.module_name()},
                      {"path", stack.tree.string()},
                      {"partition", tree.partition},
                      {"current", is_current}});
    text += fmt::format("{} is now {}{}\n", is_current ? stack.name : Module{stack, suffix}.wanted_name(),
                        stack.module_name(), tree.where());
  }
  Json json = stacks.front();
  json["stacks"] = stacks;
  context.print_result(json, text);
}

class SwitchCommand : public Command {
 public:
  About about() const override {
    return {"switch", "Set the default stack for 'module load NAME'", "cairn switch --back rocm"};
  }

  void declare(CLI::App& app) override {
    CLI::Option* spec = app.add_option("spec", words_, "The stack")->type_name("SPEC");
    CLI::Option* file = app.add_option("--file", request_.stack_file, "All the stacks of a stack file");
    file->type_name("FILE")->excludes(spec);
    app.add_option("--lock", request_.lock, "All the stacks of a lock file")->type_name("FILE")->excludes(spec, file);
    app.add_flag("--untested", request_.untested, "Plan the stack file as 'install --untested' does")->needs(file);
    app.add_flag("--fresh", request_.fresh, "Plan the stack file as 'install --fresh' does")->needs(file);
    app.add_option("--partition", request_.partition, "Change only this partition")->type_name("NAME");
    app.add_flag("--back", back_, "Undo the last change");
  }

  int run(Context& context) override {
    if (words_.empty() && request_.stack_file.empty() && request_.lock.empty())
      throw malformed("there is nothing to switch").with_hint("give a spec, --file FILE or --lock FILE");
    const Store store(context.site());
    print_switched(words_.empty() ? switch_file(store, context) : switch_spec(store, context.report()), context);
    return 0;
  }

 private:
  std::vector<Switched> switch_spec(const Store& store, const Report& report) const {
    const Spec spec = one_spec_from(words_);
    if (!back_) return switch_to(store, spec, request_.partition, report);
    if (spec.str() != spec.root.name) throw malformed("--back takes a bare name, not '{}'", spec.str());
    std::vector<TreeAndName> wanted = {{{store.root(), request_.partition}, spec.root.name}};
    for (const ModuleTree& tree : own_trees(store, request_.partition)) wanted.emplace_back(tree, spec.root.name);
    return switch_back(store, wanted, true, report);
  }

  std::vector<Switched> switch_file(const Store& store, Context& context) const {
    const Deployment deployment = deployment_from(request_, context);
    if (!back_) return switch_to(store, deployment, context.report());
    std::vector<TreeAndName> wanted;
    for (const auto& [plan, publication] : deployment) {
      for (const std::string& root : plan.roots)
        wanted.emplace_back(ModuleTree{store.root(), publication.partition.name}, root);
    }
    return switch_back(store, wanted, false, context.report());
  }

  Strings words_;
  RequestArguments request_;
  bool back_ = false;
};

}  // namespace

std::unique_ptr<Command> switch_command() { return std::make_unique<SwitchCommand>(); }

}  // namespace cairn
