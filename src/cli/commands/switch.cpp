#include <algorithm>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/request.hpp"
#include "stack/current.hpp"
#include "stack/modules.hpp"
#include "stack/switching.hpp"

namespace cairn {
namespace {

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

std::vector<Switched> switch_to_spec(const Store& store, const Spec& spec, const std::string& partition,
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

  return make_current(store, std::move(matches), report);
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
    if (!back_) return switch_to_spec(store, spec, request_.partition, report);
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
