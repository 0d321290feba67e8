#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "stack/current.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

Stack switch_to(const Store& store, const Spec& spec, const Report& report) {
  const std::vector<Stack> stacks = find_stacks(store, spec);
  if (stacks.empty()) {
    throw failure("no stack in {} matches '{}'", store.root().string(), spec.str())
        .with_hint("'cairn list' shows them");
  }
  if (stacks.size() > 1) throw ambiguity(spec, stacks);
  store.open_for_writing();
  Stack stack = stacks.front();
  if (stack.root() != store.root()) {
    const Plan plan = recorded_plan(stack.tree);
    const Pin pin(store, plan, report);
    stack = publish_stack(store, plan, plan.at(stack.name), report);
  }
  make_current(store, stack, report);
  return stack;
}

Stack switch_back(const Store& store, const Spec& spec, const Report& report) {
  if (spec.str() != spec.root.name) throw malformed("--back takes a bare name, not '{}'", spec.str());
  const auto current = [&] {
    if (std::optional<Stack> stack = current_stack_in(store.root(), spec.root.name)) return std::move(*stack);
    throw failure("{} has no stack called {}", store.root().string(), spec.root.name)
        .with_hint("'cairn list' shows them");
  };
  current();
  store.open_for_writing();
  const Lease lease = take_stacks_lease(store, report);
  std::optional<Stack> earlier = predecessor_of(current());
  if (!earlier) {
    throw failure("no stack is left that was current before {}", current().module_name())
        .with_hint("'cairn switch SPEC' chooses any that is installed");
  }
  point_back_at(*earlier, lease);
  return std::move(*earlier);
}

class SwitchCommand : public Command {
 public:
  About about() const override {
    return {"switch", "Set the default stack for 'module load NAME'", "cairn switch --back rocm"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The stack")->type_name("SPEC")->required();
    app.add_flag("--back", back_, "Return to the one that was current before");
  }

  int run(Context& context) override {
    const Store store(context.site());
    const Stack stack = (back_ ? switch_back : switch_to)(store, one_spec_from(words_), context.report());
    context.print_result(
        {{"name", stack.name}, {"hash", stack.hash}, {"module", stack.module_name()}, {"path", stack.tree.string()}},
        fmt::format("{} is now {}\n", stack.name, stack.module_name()));
    return 0;
  }

 private:
  Strings words_;
  bool back_ = false;
};

}  // namespace

std::unique_ptr<Command> switch_command() { return std::make_unique<SwitchCommand>(); }

}  // namespace cairn
