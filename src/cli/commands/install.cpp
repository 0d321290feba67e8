#include "cli/command.hpp"
#include "cli/interruption.hpp"
#include "cli/request.hpp"
#include "install/install_deployment.hpp"
#include "install/local_executor.hpp"
#include "plan/lock_file.hpp"
#include "slurm/executor.hpp"

namespace cairn {
namespace {

Json published_json(const InstallResult& result) {
  Json stacks = Json::array();
  for (const PublishedStack& published : result.stacks) {
    const Stack& stack = published.stack;
    stacks.push_back({{"name", stack.name},
                      {"version", stack.version.str()},
                      {"hash", stack.package},
                      {"prefix", published.prefix.string()},
                      {"stack", stack.tree.string()},
                      {"module", stack.module_name()},
                      {"published_as", published.module},
                      {"partition", published.tree.partition},
                      {"current", published.is_current},
                      {"staged", published.is_staged}});
  }
  return {{"stacks", stacks}};
}

std::string published_text(const InstallResult& result) {
  std::string text;
  for (const PublishedStack& published : result.stacks) {
    const Stack& stack = published.stack;
    const ModuleTree& tree = published.tree;
    text += fmt::format("{}@{} {} installed{}\n  module use {} && module load {}\n", stack.name, stack.version.str(),
                        result.was_installed ? "is already" : "is", tree.where(),
                        shell_quote((tree.modules() / "lua").string()), published.module);
    const std::string command = fmt::format("'cairn switch /{}{}{}'", short_hash(stack.hash),
                                            tree.partition.empty() ? "" : " --partition ", tree.partition);
    if (published.is_staged) text += fmt::format("  it is staged; {} makes it the default\n", command);
    if (published.is_superseded)
      text += fmt::format("  another {} has been made current since; {} returns to this one\n", stack.name, command);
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
    request_.declare_suffix(app);
    app.add_flag("--no-default", staged_, "Publish the stacks for testing, and leave what users get alone");
    app.add_flag("--keep-going", keep_going_, "After a failure, build all that does not depend on it");
    app.add_option("--only", only_, "Install just these packages of the plan, and no stacks")
        ->type_name("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* slurm = app.add_flag("--slurm", slurm_, "Spread the work over Slurm jobs, or follow those that run");
    app.add_flag("--detach", detach_, "Return once the jobs are queued")->needs(slurm);
    app.add_flag("--cancel", cancel_, "Cancel this plan's jobs")->needs(slurm);
    app.add_flag("--dry-run", dry_run_, "Print the batch scripts")->needs(slurm);
    // A job's lock file holds one plan. This tells the job that publishes it what else the command knew.
    app.add_option("--publication", publication_)->group("");
  }

  int run(Context& context) override {
    const Deployment deployment = with_given_publications(deployment_from(request_, context));
    if (cancel_ || dry_run_) {
      print(cancel_ ? cancel(deployment, context.site()) : scripts(deployment, context));
      return 0;
    }
    const Site& site = context.site();
    const Interruption interruption;
    InstallOptions options{site,        context.report(),  interruption.token(), only_,
                           keep_going_, request_.untested, request_.signatures()};
    options.staged = staged_;
    options.rollout = rollout_;
    const auto make_executor = [&](const DistinctPlan& distinct) -> std::unique_ptr<Executor> {
      if (!slurm_) return std::make_unique<LocalExecutor>();
      return std::make_unique<SlurmExecutor>(slurm_options(distinct, context));
    };
    const bool waits_in_queue = slurm_ && !detach_ && !site.host.environment.contains("SLURM_JOB_ID");
    const InstallResult result =
        install_deployment(deployment, options, make_executor, waits_in_queue ? Overlap::all : Overlap::none);
    if (!result.stacks.empty()) context.print_result(published_json(result), published_text(result));
    if (result.failure && !interruption.happened()) throw Error(*result.failure);
    if (!interruption.happened()) return 0;
    context.report()({.text = "interrupted; run the same command again to resume"});
    return interruption.exit_status();
  }

 private:
  SlurmOptions slurm_options(const DistinctPlan& distinct, const Context& context) const {
    SlurmOptions options{context.options().site, {}, detach_};
    Strings& arguments = options.install_args;
    if (request_.unsigned_caches) arguments.emplace_back("--unsigned");
    if (request_.untested) arguments.emplace_back("--untested");
    if (staged_) arguments.emplace_back("--no-default");
    if (distinct.publications.size() == 1 && distinct.publications.front().is_plain()) return options;
    Json list = Json::array();
    for (const Publication& publication : distinct.publications) list.push_back(publication_to_json(publication));
    append(arguments, Strings{"--publication", versioned({{"rollout", rollout_}, {"publications", list}}).dump()});
    return options;
  }

  Deployment with_given_publications(Deployment deployment) {
    if (publication_.empty()) return deployment;
    const Plan plan = only_plan_of(std::move(deployment));
    return decode_document(publication_, "--publication", [&](const Json& json) {
      rollout_ = json.at("rollout").get<RolloutId>();
      Deployment given;
      for (const Json& publication : json.at("publications"))
        given.push_back({plan, publication_from_json(publication)});
      if (given.empty()) throw malformed("it lists no publication");
      return given;
    });
  }

  static std::string cancel(const Deployment& deployment, const Site& site) {
    size_t count = 0;
    for (const DistinctPlan& distinct : distinct_plans(deployment, site)) count += cancel_on_slurm(distinct.plan, site);
    return fmt::format("cancelled {} jobs\n", count);
  }

  std::string scripts(const Deployment& deployment, Context& context) const {
    Strings all;
    for (const DistinctPlan& distinct : distinct_plans(deployment, context.site()))
      all.push_back(SlurmExecutor(slurm_options(distinct, context)).scripts(distinct.plan, context.site()));
    std::erase(all, "");
    return join(all, "\n");
  }

  RequestArguments request_;
  Strings only_;
  std::string publication_;
  RolloutId rollout_ = new_rollout();
  bool staged_ = false;
  bool keep_going_ = false;
  bool slurm_ = false;
  bool detach_ = false;
  bool cancel_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> install_command() { return std::make_unique<InstallCommand>(); }

}  // namespace cairn
