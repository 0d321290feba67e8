#include <set>

#include "cli/command.hpp"
#include "cli/difference_report.hpp"
#include "cli/estimate.hpp"
#include "cli/named_stack.hpp"
#include "cli/request.hpp"
#include "schedule/ready_queue.hpp"

namespace cairn {
namespace {

/// An upgrade is often reviewed away from the root that it is for, and must not cost the whole stack there.
void assume_installed(const Deployment& before, Deployment& after) {
  std::set<std::string> hashes;
  for (const DeploymentPart& part : before) {
    if (pending_nodes(part.plan).empty()) continue;
    for (const Node& node : part.plan.nodes) hashes.insert(node.hash);
  }
  for (DeploymentPart& part : after) {
    for (Node& node : part.plan.nodes) {
      if (hashes.contains(node.hash) && node.action != Action::external) node.action = Action::installed;
    }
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
    app.add_option("--partition", request_.partition, "Compare only this partition")->type_name("NAME");
    app.add_flag("--untested", request_.untested, "Plan a stack file with versions that are marked as untested");
    app.add_flag("--fresh", request_.fresh, "Plan a stack file as if nothing were installed");
    app.add_flag("--unsigned", request_.unsigned_caches, "Count on cached packages without a trusted signature");
  }

  int run(Context& context) override {
    Deployment before = plans_in_file(old_, context);
    Deployment after = plans_in_file(new_, context);
    if (before.empty()) before = installed_plans(old_, after, context);
    if (after.empty()) after = installed_plans(new_, before, context);
    assume_installed(before, after);

    const Nodes builds = builds_in(after);
    const Estimate estimate = estimate_for(after, context.site());
    Json json = difference_json(before, after);
    json["builds"] = texts_of(builds, &Node::name);
    json["estimate"] = estimate_json(estimate);
    context.print_result(json, difference_text(before, after, context.options().verbose) + "\n" + builds_text(builds) +
                                   estimate_text(estimate, context.site()));
    return 0;
  }

 private:
  /// None if the operand is not a file.
  Deployment plans_in_file(const std::string& operand, Context& context) const {
    if (!fs::is_regular_file(operand)) return {};
    RequestArguments request = request_;
    // A lock file is JSON, and neither TOML nor a Spack environment starts as that does.
    const std::string text = read_file(operand);
    if (text.find('{') == text.find_first_not_of("\xEF\xBB\xBF \t\r\n")) {
      request.lock = operand;
      request.fresh = false;
    } else {
      request.stack_file = operand;
    }
    return deployment_from(request, context);
  }

  /// A name means another stack in each partition, so the other operand tells which to look in.
  Deployment installed_plans(const std::string& name, const Deployment& other, Context& context) const {
    const Store store(context.site());
    if (!request_.partition.empty()) return {named_stack(name, store, request_.partition)};
    return named_stacks(name, store, partition_names(other));
  }

  static std::string builds_text(Nodes builds) {
    if (builds.empty()) return "nothing to build\n";
    const std::string count = fmt::format("{} to build", builds.size());
    std::erase_if(builds, [](const Node* node) { return !node->untested; });
    if (builds.empty()) return count + "\n";
    return fmt::format("{}, with --untested for {}\n", count, first_few(texts_of(builds, &Node::label)));
  }

  RequestArguments request_;
  std::string old_;
  std::string new_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace cairn
