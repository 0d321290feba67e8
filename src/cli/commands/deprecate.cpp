#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "stack/current.hpp"
#include "stack/rollout.hpp"

namespace cairn {
namespace {

class DeprecateCommand : public Command {
 public:
  About about() const override {
    return {"deprecate", "Show a message when a stack is loaded, and hide it from 'module avail'",
            "cairn deprecate rocm@5.7.1 --message 'It goes on 1 March; load rocm/6.4.3.'"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The stacks; all that match")->type_name("SPEC")->required();
    CLI::Option* message = app.add_option("--message", message_, "What users should know and do")->type_name("TEXT");
    app.add_flag("--undo", undo_, "End the deprecation")->excludes(message);
    declare_partition(app, partition_);
  }

  int run(Context& context) override {
    const Store store(context.site());
    const Spec spec = one_spec_from(words_);
    std::vector<Stack> stacks = find_stacks(store, spec);
    keep_those_of(partition_, store, stacks);
    std::erase_if(stacks, [&](const Stack& stack) { return stack.root() != store.root(); });
    if (stacks.empty()) {
      throw failure("no stack in {} matches '{}'", ModuleTree{store.root(), partition_}.top().string(), spec.str())
          .with_hint("'cairn list' shows them");
    }

    store.open_for_writing();
    const Lease lease = take_stacks_lease(store, context.report());
    Json changed = Json::array();
    std::string text;
    for (const Stack& stack : stacks) {
      for (ModuleSet& set : sets_offering(stack)) {
        if (!partition_.empty() && set.tree().partition != partition_) continue;
        deprecate(set, stack, undo_ ? "" : std::string(trim(message_)), lease);
        changed.push_back({{"module", stack.module_name()}, {"partition", set.tree().partition}});
        text += fmt::format("{} is {}deprecated{}{}\n", stack.module_name(), undo_ ? "not " : "", set.tree().where(),
                            !undo_ && set.is_current(stack) ? ", and is still the default" : "");
      }
    }
    context.print_result({{"stacks", changed}, {"deprecated", !undo_}}, text);
    return 0;
  }

 private:
  Strings words_;
  std::string message_ = "it will be removed";
  std::string partition_;
  bool undo_ = false;
};

}  // namespace

std::unique_ptr<Command> deprecate_command() { return std::make_unique<DeprecateCommand>(); }

}  // namespace cairn
