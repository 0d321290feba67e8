#include <algorithm>
#include <set>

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

Strings notes_before_install(const Plan& plan) {
  Strings notes = plan.notes;
  Strings untested;
  for (const Node* node : pending_nodes(plan)) {
    if (node->action != Action::build) continue;
    if (node->untested) untested.push_back(node->label());
    const std::string notice = join(split(node->instructions.notice, "\n"), " ");
    if (!notice.empty()) notes.push_back(node->label() + ": " + notice);
  }
  if (!untested.empty()) notes.push_back("untested, so install needs --untested: " + join(untested, ", "));
  return notes;
}

/// What `plan` prints, in both forms.
struct PlanReport {
  Json json;
  std::string text;
};

PlanReport report_on(const Plan& plan, const Site& site) {
  const Estimate estimate = estimate_for(plan, site);
  const Strings notes = notes_before_install(plan);
  Json nodes = Json::array();
  for (const Node& node : plan.nodes) nodes.push_back(node_overview(node));
  std::string text = plan_tree(plan) + "\n" + action_counts(plan) + estimate_text(estimate, site);
  for (const std::string& note : notes) text += "note: " + note + "\n";
  return {{{"roots", plan.roots},
           {"amdgpu_target", names_of(plan.gpu_targets)},
           {"nodes", std::move(nodes)},
           {"notes", notes},
           {"estimate", estimate_json(estimate)}},
          text};
}

PlanReport report_on(const DeploymentPart& part, const Site& site) {
  PlanReport report = report_on(part.plan, site);
  const Publication& publication = part.publication;
  if (const Partition& partition = publication.partition; !partition.name.empty()) {
    report.json["partition"] = partition.name;
    report.text.insert(0, fmt::format("partition {}: {}\n", partition.name, partition.spec.str()));
  }
  for (const auto& [root, suffix] : publication.suffixes) {
    report.json["suffixes"][root] = suffix;
    report.text += fmt::format("module: {}/{}-{}\n", root, part.plan.at(root).version.str(), suffix);
  }
  return report;
}

/// Each plan as if it stood alone, and then the whole, in which a package that several have counts once.
PlanReport report_on(const Deployment& deployment, const Site& site) {
  if (deployment.size() == 1) return report_on(deployment.front(), site);
  PlanReport whole{{{"plans", Json::array()}, {"nodes", Json::array()}}};
  std::set<std::string> seen;
  std::set<std::string> shared;
  for (const DeploymentPart& part : deployment) {
    const PlanReport report = report_on(part, site);
    whole.json["plans"].push_back(report.json);
    whole.text += report.text + "\n";
    for (const Node& node : part.plan.nodes) {
      if (seen.insert(node.hash).second) {
        whole.json["nodes"].push_back(node_overview(node));
      } else {
        shared.insert(node.hash);
      }
    }
  }
  const Nodes built = builds_in(deployment);
  const Estimate estimate = estimate_for(deployment, site);
  whole.json["partitions"] = partition_names(deployment);
  whole.json["estimate"] = estimate_json(estimate);
  whole.text += fmt::format("in all: {} to build; {} of {} packages are shared\n{}",
                            built.empty() ? "nothing" : std::to_string(built.size()), shared.size(), seen.size(),
                            estimate_text(estimate, site));
  return whole;
}

class PlanCommand : public Command {
 public:
  About about() const override {
    return {"plan", "Show what would be built", "cairn plan rocm amdgpu_target=gfx90a ^llvm+prebuilt --lock rocm.lock"};
  }

  void declare(CLI::App& app) override {
    request_.declare(app);
    request_.declare_suffix(app);
  }

  int run(Context& context) override {
    const Deployment deployment = deployment_from(request_, context);
    const PlanReport report = report_on(deployment, context.site());
    context.print_result(report.json, report.text);
    return 0;
  }

 private:
  RequestArguments request_{.writes_lock = true};
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace cairn
