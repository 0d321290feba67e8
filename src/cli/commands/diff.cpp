#include <algorithm>

#include "cli/command.hpp"
#include "cli/difference_report.hpp"
#include "cli/estimate.hpp"
#include "cli/installed.hpp"
#include "cli/request.hpp"
#include "schedule/ready_queue.hpp"

namespace cairn {
namespace {

fs::path tree_of_stack(const std::string& operand, const Store& store) {
  if (fs::exists(plan_file_of(operand))) return operand;
  for (const Stack& stack : all_stacks(store)) {
    if (stack.module_name() == operand) return stack.tree;
  }
  if (any_glob_matches({"*.lock", "*.json", "*.toml", "*.yaml", "*.yml", "./*", "../*", "*/*/*"}, operand)) {
    throw failure("{} {}", operand, fs::exists(operand) ? "is not a stack's directory" : "does not exist")
        .with_hint("diff takes lock files, stack files and installed stacks");
  }
  const Spec spec = one_spec_from({operand});
  if (find_stacks(store, spec).empty() && matching_packages(store, spec).empty()) {
    throw nothing_installed(store, spec)
        .with_hint(fmt::format("'cairn list' shows the stacks; to compare with a new one, write its lock file: "
                               "cairn plan {} --lock new.lock",
                               shell_quote(operand)));
  }
  return pick_stack(store, spec).tree;
}

/// An upgrade is often reviewed away from the root that it is for, and must not cost the whole stack there.
void assume_installed(const Plan& before, Plan& after) {
  if (pending_nodes(before).empty()) return;
  for (Node& node : after.nodes) {
    const Node* earlier = before.find(node.name);
    if (earlier && earlier->hash == node.hash && node.action != Action::external) node.action = Action::installed;
  }
}

class DiffCommand : public Command {
 public:
  About about() const override {
    return {"diff", "Compare two lock files or stacks: what changes, what is rebuilt and why",
            "cairn diff site.lock next.lock"};
  }

  void declare(CLI::App& app) override {
    app.add_option("old", old_, "A lock file, a stack file, or an installed stack's spec, module or directory")
        ->type_name("OLD")
        ->required();
    app.add_option("new", new_, "Likewise")->type_name("NEW")->required();
    app.add_flag("--untested", request_.untested, "Plan a stack file with versions that are marked as untested");
    app.add_flag("--fresh", request_.fresh, "Plan a stack file as if nothing were installed");
    app.add_flag("--unsigned", request_.unsigned_caches, "Count on cached packages without a trusted signature");
  }

  int run(Context& context) override {
    const Plan before = plan_of(old_, context);
    Plan after = plan_of(new_, context);
    assume_installed(before, after);
    const Difference difference = difference_between(before, after);
    const Estimate estimate = estimate_for(after, context.site());

    Strings builds;
    for (const Node* node : pending_nodes(after)) {
      if (node->action == Action::build) builds.push_back(node->name);
    }
    Json json = difference_json(difference);
    json["builds"] = builds;
    json["estimate"] = estimate_json(estimate);
    context.print_result(json,
                         difference_text(difference, context.options().verbose) + "\n" +
                             (builds.empty() ? "nothing to build\n" : fmt::format("{} to build\n", builds.size())) +
                             estimate_text(estimate, context.site()));
    return 0;
  }

 private:
  Plan plan_of(const std::string& operand, Context& context) const {
    RequestArguments request = request_;
    if (fs::is_regular_file(operand)) {
      // A lock file is JSON, and neither TOML nor a Spack environment starts as that does.
      const std::string text = read_file(operand);
      if (text.find('{') != text.find_first_not_of("\xEF\xBB\xBF \t\r\n")) {
        request.stack_file = operand;
      } else {
        request = {.lock = operand, .unsigned_caches = request.unsigned_caches};
      }
      return plan_from(request, context);
    }
    const Store store(context.site());
    Plan plan = recorded_plan(tree_of_stack(operand, store));
    store.mark_installed(plan);
    return plan;
  }

  RequestArguments request_;
  std::string old_;
  std::string new_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace cairn
