#include <CLI/CLI.hpp>

#include "cli/context.hpp"
#include "cli/impact_request.hpp"
#include "cli/request.hpp"
#include "impact/analysis.hpp"
#include "impact/impact_report.hpp"

namespace cairn {
namespace {

class ImpactCommand : public Command {
 public:
  About about() const override {
    return {"impact", "Show what a change does to the packages or files that depend on it",
            "cairn impact openmpi+rocm --change 'ucx~rocm'"};
  }

  void declare(CLI::App& app) override {
    request_.declare(app);
    const auto list = [&](const char* name, Strings& values, const char* type, const char* help) {
      return app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
    };
    CLI::Option* change = list("--change", changes_, "SPEC", "Other variants, another version or other GPU targets");
    CLI::Option* target = list("--target", targets_, "LIST", "The CPU targets to answer for");
    list("--without", without_, "NAME", "A package to remove; with --path, the soname of a soname to remove");
    app.add_option("--path", path_, "Any tree of ELF files, in place of specs")
        ->type_name("P")
        ->excludes(change, target, app.get_option("spec"));
    app.add_flag("--markdown", markdown_, "Print Markdown, for a bug report");
  }

  int run(Context& context) override {
    if (markdown_ && context.options().json) throw malformed("--markdown and --json exclude each other");
    const std::vector<Impact> impacts = path_.empty() ? on_plans(context) : std::vector{on_tree()};
    context.print_result(impact_json(impacts), markdown_ ? impact_markdown(impacts) : impact_text(impacts));
    return 0;
  }

 private:
  Impact on_tree() const {
    Strings sonames;
    for (const fs::path name : split(join(without_, ","), ", \t")) sonames.push_back(name.filename());
    if (sonames.empty()) throw malformed("--path needs --without SONAME").with_hint("as in --without libamdhip64.so.6");
    return tree_impact(path_, sonames);
  }

  std::vector<Impact> on_plans(Context& context) const {
    Strings changes = changes_;
    for (const std::string& name : split(join(without_, ","), ", \t")) changes.push_back("!" + name);
    if (changes.empty()) throw malformed("no change was given").with_hint("add --change SPEC or --without NAME");
    const Strings targets = split(lower(join(targets_, ",")), ",; \t");
    if (targets.empty()) return {impact_from(plan_from(request_, context), changes, context)};
    if (!request_.lock.empty()) throw malformed("a lock file is for one CPU target, so --target cannot go with it");

    Request request = request_from(request_, context);
    std::vector<Plan> plans;
    for (const std::string& target : targets) {
      for (Spec& spec : request.specs) spec.root.target = target;
      auto result = try_plan(request, context);
      if (const auto* conflict = std::get_if<Conflict>(&result)) throw conflict->error().during("on " + target);
      plans.push_back(std::get<Plan>(std::move(result)));
    }
    return impacts_from(plans, changes, context);
  }

  RequestArguments request_;
  Strings changes_;
  Strings without_;
  Strings targets_;
  fs::path path_;
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> impact_command() { return std::make_unique<ImpactCommand>(); }

}  // namespace cairn
