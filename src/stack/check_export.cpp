#include "stack/check_export.hpp"

#include <algorithm>

#include "base/embedded.hpp"

namespace cairn {
namespace {

std::string script_line_for(const StackCheck& check) {
  Strings steps = texts_of(check.build, shell_line);
  return fmt::format("check {} {} {}\n", shell_quote(check.name),
                     shell_quote(steps.empty() ? "true" : join(steps, " && ")),
                     check.run.empty() ? "true" : shell_line(check.run));
}

}  // namespace

std::string stack_account(const Stack& stack) {
  std::string text =
      fmt::format("cairn {}\nstack {} at {}\n", cairn_version(), stack.module_name(), stack.tree.string());
  if (!stack.gpu_targets.empty()) text += fmt::format("built for {}\n", format_gpu_targets(stack.gpu_targets));
  const Plan plan = recorded_plan(stack.tree);
  for (const Node& node : plan.nodes) {
    if (std::ranges::count(stack.needs, node.hash) == 0) continue;
    const PackageSpec choices{.variants = node.variants, .target = node.target, .flags = node.flags};
    const std::string origin =
        node.action == Action::external ? "external at " + node.external_prefix.string() : "%" + node.compiler.str();
    text += fmt::format("  {} /{} {} {}\n", node.label(), short_hash(node.hash), trim(choices.str()), origin);
  }
  return text;
}

void write_check_scripts(const fs::path& directory, const Stack& stack, const std::vector<StackCheck>& checks) {
  std::string script(embedded_file("run-checks.sh"));
  for (const StackCheck& check : checks) script += script_line_for(check);
  write_file(directory / "stack.txt", stack_account(stack));
  write_file(directory / "env.sh", all_settings(stack).shell_text());
  write_file(directory / "run.sh", script + "finish\n", 0777);
}

std::string check_tally(const std::vector<CheckResult>& results, const std::string& virtual_gpu) {
  using Verdict = CheckResult::Verdict;
  const auto count = [&](Verdict verdict) { return std::ranges::count(results, verdict, &CheckResult::verdict); };
  if (count(Verdict::built) > 0)
    return fmt::format("{} built, {} failed", count(Verdict::built), count(Verdict::failed));
  return fmt::format("{} passed, {} skipped for lack of a GPU, {} failed{}", count(Verdict::passed),
                     count(Verdict::skipped), count(Verdict::failed),
                     virtual_gpu.empty() ? "" : ", not on hardware but on " + virtual_gpu);
}

}  // namespace cairn
