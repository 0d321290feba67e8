#include <algorithm>

#include "cli/command.hpp"
#include "cli/estimate.hpp"
#include "cli/request.hpp"
#include "plan/description.hpp"
#include "schedule/ready_queue.hpp"

namespace cairn {
namespace {

std::string action_counts(const Plan& plan) {
  const Nodes pending = pending_nodes(plan);
  const auto builds = std::ranges::count(pending, Action::build, &Node::action);
  const auto count = [&](Action action) { return std::ranges::count(plan.nodes, action, &Node::action); };
  Strings parts = {builds == 0 ? "nothing to build" : fmt::format("{} to build", builds)};
  for (const auto& [number, words] : {std::pair(count(Action::cache), "from a cache"),
                                      {count(Action::installed), "installed"},
                                      {count(Action::external), "external"},
                                      {count(Action::build) - builds, "no longer needed"}}) {
    if (number > 0) parts.push_back(fmt::format("{} {}", number, words));
  }
  const std::string gpus = format_gpu_targets(plan.gpu_targets);
  return join(parts, ", ") + (gpus.empty() ? "" : "; amdgpu_target=" + gpus) + "\n";
}

Strings notes_with_untested(const Plan& plan) {
  Strings untested;
  for (const Node* node : pending_nodes(plan)) {
    if (node->action == Action::build && node->untested) untested.push_back(node->label());
  }
  Strings notes = plan.notes;
  if (!untested.empty()) notes.push_back("untested, so install needs --untested: " + join(untested, ", "));
  return notes;
}

class PlanCommand : public Command {
 public:
  About about() const override {
    return {"plan", "Show what would be built", "cairn plan rocm amdgpu_target=gfx90a ^llvm+prebuilt --lock rocm.lock"};
  }

  void declare(CLI::App& app) override { request_.declare(app); }

  int run(Context& context) override {
    const Plan plan = plan_from(request_, context);
    const Estimate estimate = estimate_for(plan, context.site());
    const Strings notes = notes_with_untested(plan);
    Json nodes = Json::array();
    for (const Node& node : plan.nodes) nodes.push_back(node_overview(node));
    std::string text = plan_tree(plan) + "\n" + action_counts(plan) + estimate_text(estimate, context.site());
    for (const std::string& note : notes) text += "note: " + note + "\n";
    context.print_result({{"roots", plan.roots},
                          {"amdgpu_target", names_of(plan.gpu_targets)},
                          {"nodes", std::move(nodes)},
                          {"notes", notes},
                          {"estimate", estimate_json(estimate)}},
                         text);
    return 0;
  }

 private:
  RequestArguments request_{.writes_lock = true};
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace cairn
