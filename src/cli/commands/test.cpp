#include <algorithm>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/interruption.hpp"
#include "cli/virtual_gpu.hpp"
#include "stack/check_export.hpp"
#include "stack/check_report.hpp"

namespace cairn {
namespace {

std::string result_text(const CheckResult& result) {
  constexpr size_t most_lines = 40;
  std::string text = fmt::format("{:<8} {}{}{}\n", name_of(result.verdict), result.name,
                                 result.detail.empty() ? "" : ": ", result.detail);
  if (result.verdict == CheckResult::Verdict::built) return text;
  const Strings lines = split(result.output, "\n");
  if (lines.size() > most_lines)
    text += fmt::format("  | ({} earlier lines; --report keeps all)\n", lines.size() - most_lines);
  for (size_t i = lines.size() - std::min(lines.size(), most_lines); i < lines.size(); ++i)
    text += "  | " + lines[i] + "\n";
  return text;
}

Json results_json(const Stack& stack, const std::vector<CheckResult>& results, const std::string& virtual_gpu) {
  Json checks = Json::array();
  for (const CheckResult& result : results) {
    checks.push_back({{"name", result.name},
                      {"verdict", name_of(result.verdict)},
                      {"detail", result.detail},
                      {"output", result.output}});
  }
  return {{"module", stack.module_name()},
          {"virtual_gpu", virtual_gpu.empty() ? Json() : Json(virtual_gpu)},
          {"checks", checks}};
}

void check_export_directory(const fs::path& directory) {
  if (list_directory(directory).empty() || fs::exists(directory / "stack.txt")) return;
  throw failure("{} holds files that are not an earlier export", directory.string())
      .with_hint("give --export a new or empty directory");
}

class TestCommand : public Command {
 public:
  About about() const override {
    return {"test", "Compile and run a stack's self-checks, on the GPU if there is one",
            "cairn test rocm --report report.txt"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The stack")->type_name("SPEC")->required();
    declare_partition(app, partition_);
    CLI::Option* to = app.add_option("--export", export_, "Only build, into a directory whose run.sh needs no cairn");
    to->type_name("DIR");
    app.add_option("--report", report_, "Write the builds and all output, without user or host names")
        ->type_name("FILE");
    app.add_flag("--require-gpu", require_gpu_, "Fail if any check is skipped")->excludes(to);
    virtual_gpu_.declare(app)->excludes(to);
    app.add_option("--time-limit", seconds_, "For each command; 600 by default")
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 1'000'000).description(""));
  }

  int run(Context& context) override {
    const Site& site = context.site();
    const Store store(site);
    const Stack stack = pick_stack(store, one_spec_from(words_), partition_);
    const std::vector<StackCheck> checks = checks_of(store, stack);
    if (checks.empty()) {
      throw failure("no package in {} has a self-check", stack.module_name())
          .with_hint(fmt::format("'cairn audit {}' examines its files", stack.name));
    }
    if (!export_.empty()) {
      check_export_directory(export_);
      write_check_scripts(export_, stack, checks);
    }
    Settings settings = all_settings(stack);
    if (virtual_gpu_.is_wanted()) settings.add(virtual_gpu_.install_for(stack, context).settings);
    const std::string virtual_gpu = virtual_gpu_.is_wanted() ? virtual_gpu_.description() : "";
    const std::vector<CheckResult> results = work_through(checks, settings, context);
    context.print_result(results_json(stack, results, virtual_gpu), check_tally(results, virtual_gpu) + "\n");
    if (!report_.empty()) write_file(report_, check_report(site, stack, results, virtual_gpu));
    return conclude(results, context);
  }

 private:
  std::vector<CheckResult> work_through(const std::vector<StackCheck>& checks, const Settings& settings,
                                        Context& context) const {
    const Interruption interruption;
    std::optional<TemporaryDirectory> scratch;
    const CheckRunner runner{
        export_.empty() ? scratch.emplace(context.site().stage, "test").path() : fs::absolute(export_),
        settings.applied_to(context.site().host.environment), std::chrono::seconds(seconds_), interruption.token()};
    std::vector<CheckResult> results;
    for (const StackCheck& check : checks) {
      results.push_back(export_.empty() ? runner.build_and_run(check) : runner.build(check));
      if (!context.options().json) print(result_text(results.back()));
    }
    return results;
  }

  int conclude(const std::vector<CheckResult>& results, Context& context) const {
    const auto any = [&](CheckResult::Verdict verdict) {
      return std::ranges::count(results, verdict, &CheckResult::verdict) > 0;
    };
    const bool skipped = any(CheckResult::Verdict::skipped);
    if (skipped && virtual_gpu_.is_wanted()) return 1;
    if (skipped && !context.site().host.gpus.empty()) {
      context.report()(
          {Event::Kind::warning, "", "this host has a GPU that the checks did not see; try 'cairn doctor'"});
    } else if (skipped) {
      context.report()({.text = "to run the skipped ones, see --virtual-gpu, or --export for a node with a GPU"});
    }
    if (any(CheckResult::Verdict::failed) || (skipped && require_gpu_)) return 1;
    if (!export_.empty()) context.report()({.text = "run them with " + shell_quote((export_ / "run.sh").string())});
    return 0;
  }

  Strings words_;
  std::string partition_;
  fs::path export_;
  fs::path report_;
  bool require_gpu_ = false;
  int seconds_ = 600;
  VirtualGpu virtual_gpu_;
};

}  // namespace

std::unique_ptr<Command> test_command() { return std::make_unique<TestCommand>(); }

}  // namespace cairn
