#include "cli/command.hpp"
#include "cli/interruption.hpp"
#include "cli/request.hpp"
#include "install/local_executor.hpp"
#include "slurm/executor.hpp"

namespace cairn {
namespace {

Json published_json(const InstallResult& result) {
  Json stacks = Json::array();
  for (const auto& [stack, prefix, is_current] : result.stacks) {
    stacks.push_back({{"name", stack.name},
                      {"version", stack.version.str()},
                      {"hash", stack.package},
                      {"prefix", prefix.string()},
                      {"stack", stack.tree.string()},
                      {"module", stack.module_name()},
                      {"current", is_current}});
  }
  return {{"stacks", stacks}};
}

std::string published_text(const InstallResult& result) {
  std::string text;
  for (const auto& [stack, prefix, is_current] : result.stacks) {
    text += fmt::format("{}@{} {} installed\n  module use {} && module load {}\n", stack.name, stack.version.str(),
                        result.was_installed ? "is already" : "is",
                        shell_quote((stack.root() / "modules/lua").string()), stack.module_name());
    if (is_current) continue;
    text += fmt::format("  another {} has been made current since; 'cairn switch /{}' returns to this one\n",
                        stack.name, short_hash(stack.hash));
  }
  return text + "With Environment Modules, use modules/tcl; without modules, 'cairn env' or 'cairn run'.\n";
}

class InstallCommand : public Command {
 public:
  About about() const override {
    return {"install", "Build packages, with their stacks and modules",
            "cairn install rocm amdgpu_target=gfx90a ^llvm+prebuilt --root /software/rocm"};
  }

  void declare(CLI::App& app) override {
    request_.declare(app);
    app.add_flag("--keep-going", keep_going_, "After a failure, build all that does not depend on it");
    app.add_option("--only", only_, "Install just these packages of the plan, and no stacks")
        ->type_name("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* slurm = app.add_flag("--slurm", slurm_, "Spread the work over Slurm jobs, or follow those that run");
    app.add_flag("--detach", detach_, "Return once the jobs are queued")->needs(slurm);
    app.add_flag("--cancel", cancel_, "Cancel this plan's jobs")->needs(slurm);
    app.add_flag("--dry-run", dry_run_, "Print the batch scripts")->needs(slurm);
  }

  int run(Context& context) override {
    const Plan plan = plan_from(request_, context);
    if (cancel_) {
      print(fmt::format("cancelled {} jobs\n", cancel_on_slurm(plan, context.site())));
      return 0;
    }
    LocalExecutor local;
    SlurmExecutor slurm(slurm_options(context));
    if (dry_run_) {
      print(slurm.scripts(plan, context.site()));
      return 0;
    }
    const Interruption interruption;
    const InstallOptions options{context.site(), context.report(),  interruption.token(), only_,
                                 keep_going_,    request_.untested, request_.signatures()};
    try {
      const InstallResult result = install(plan, options, slurm_ ? static_cast<Executor&>(slurm) : local);
      if (!result.stacks.empty()) context.print_result(published_json(result), published_text(result));
      if (result.failure) throw Error(*result.failure);
    } catch (const Error&) {
      if (!interruption.happened()) throw;
    }
    if (!interruption.happened()) return 0;
    context.report()({.text = "interrupted; run the same command again to resume"});
    return interruption.exit_status();
  }

 private:
  SlurmOptions slurm_options(const Context& context) const {
    SlurmOptions options{context.options().site, {}, detach_};
    if (request_.unsigned_caches) options.install_args.emplace_back("--unsigned");
    if (request_.untested) options.install_args.emplace_back("--untested");
    return options;
  }

  RequestArguments request_;
  Strings only_;
  bool keep_going_ = false;
  bool slurm_ = false;
  bool detach_ = false;
  bool cancel_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> install_command() { return std::make_unique<InstallCommand>(); }

}  // namespace cairn
