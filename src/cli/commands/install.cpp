#include <algorithm>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/context.hpp"
#include "cli/interruption.hpp"
#include "cli/request.hpp"
#include "schedule/agenda.hpp"
#include "schedule/local.hpp"
#include "schedule/preflight.hpp"
#include "schedule/slurm.hpp"
#include "source/source_cache.hpp"
#include "stack/current.hpp"
#include "stack/moved_root.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

std::string summary_text(const LocalResult& result, int jobs) {
  const TraceSummary& summary = result.summary;
  return fmt::format("wall {}, CPU {}, {:.0f}% of {} {}, peak memory {}\ncritical path {}: {}\ntrace: {}",
                     format_duration(summary.wall_seconds), format_duration(summary.cpu_seconds),
                     100 * summary.cpu_seconds / (summary.wall_seconds * jobs), jobs, jobs == 1 ? "core" : "cores",
                     format_size(summary.peak_memory), format_duration(summary.critical_seconds),
                     join(summary.critical_path, " > "), result.trace.string());
}

Error overall_failure(const LocalResult& result) {
  Strings failed;
  Strings blocked;
  for (const PackageFailure& package : result.failures) failed.push_back(package.node->label());
  for (const Node* node : result.blocked) blocked.push_back(node->label());
  const std::string more = blocked.empty() ? "" : "\nnot built, since a dependency failed: " + join(blocked, ", ");
  return failure("failed: {}{}", join(failed, ", "), more);
}

Strings finished_roots(const Plan& plan, const Store& store) {
  Strings roots = plan.roots;
  std::erase_if(roots, [&](const std::string& root) {
    Nodes needed = plan.runtime_dependencies(plan.at(root));
    needed.push_back(&plan.at(root));
    return std::ranges::any_of(
        needed, [&](const Node* node) { return node->action != Action::external && !store.is_installed(*node); });
  });
  return roots;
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
    if (dry_run_) {
      print(slurm_scripts(plan, context.site(), slurm_options(context)));
      return 0;
    }
    const Interruption interruption;
    try {
      install(plan, context, interruption.token());
    } catch (const Error&) {
      if (!interruption.happened()) throw;
    }
    if (!interruption.happened()) return 0;
    context.report()({.text = "interrupted; the same command goes on from here"});
    return interruption.exit_status();
  }

 private:
  void install(Plan plan, Context& context, const std::stop_token& stop) const {
    const Site& site = context.site();
    const Store store(site);
    if (!request_.untested) refuse_untested(work_in(plan), site);
    store.open_for_writing();
    const Pin pin(store, plan, context.report(), stop);
    store.mark_installed(plan);  // Again: before the pin, a gc could have removed something.

    for (const std::string& root : only_.empty() ? plan.roots : Strings()) refuse_foreign_pointer(store.root(), root);
    settle_moved_root(store, plan, context.report(), stop);

    const Nodes work = work_in(plan);
    if (!work.empty()) {
      for (const std::string& note : plan.notes) context.report()({.text = "note: " + note});
      check_before_building(plan, work, store.prefixes(plan), site, context.report());
      const SourceCache sources(site, context.report());
      fetch_sources(work, sources, context.report(), stop);
      try {
        const bool complete = slurm_ ? install_on_slurm(plan, site, slurm_options(context), context.report(), stop)
                                     : build_here(plan, work, store, sources, context, stop);
        if (!complete) return;
      } catch (const Error&) {
        // Without its stack, a root that did build would be garbage.
        const Strings finished = only_.empty() && !stop.stop_requested() ? finished_roots(plan, store) : Strings();
        if (!finished.empty()) publish(plan, finished, store, false, context, stop);
        throw;
      }
    }
    if (!only_.empty()) return;
    publish(plan, plan.roots, store, work.empty(), context, stop);
    unpin(store, slurm_run_name(plan, site));  // This may be the last job of a run that nobody follows.
  }

  Nodes work_in(const Plan& plan) const {
    Nodes work = pending_nodes(plan);
    if (only_.empty()) return work;
    const auto chosen = [&](const Node* node) { return std::ranges::count(only_, node->name) > 0; };
    for (const std::string& name : only_) {
      if (!plan.find(name)) throw failure("--only names {}, which is not in the plan", name);
      for (const Edge& edge : plan.at(name).edges) {
        const Node* needed = &plan.at(edge.name);
        const bool unmet = std::ranges::count(work, needed) > 0 && !chosen(needed);
        if (unmet && plan.at(name).action == Action::build) {
          throw failure("{} needs {}, which is not installed", name, edge.name).with_hint("add it to --only");
        }
      }
    }
    std::erase_if(work, std::not_fn(chosen));
    return work;
  }

  static void fetch_sources(Nodes work, const SourceCache& sources, const Report& report, const std::stop_token& stop) {
    std::erase_if(work, [](const Node* node) { return node->action != Action::build; });
    for (const Node* node : work) {
      const std::string& notice = node->instructions.notice;
      if (!notice.empty()) report({Event::Kind::note, node->label(), std::string(trim(notice))});
    }
    sources.fetch(work, stop);
    sources.expect(work);
  }

  bool build_here(const Plan& plan, const Nodes& work, const Store& store, const SourceCache& sources, Context& context,
                  const std::stop_token& stop) const {
    const LocalOptions options{keep_going_ || !only_.empty(),
                               request_.unsigned_caches ? Signatures::ignored : Signatures::required};
    const LocalResult result =
        install_locally(plan, work, context.site(), store, sources, options, context.report(), stop);
    if (result.summary.wall_seconds > 0) context.report()({.text = summary_text(result, context.site().jobs)});
    if (!result.failures.empty()) throw options.keep_going ? overall_failure(result) : result.failures[0].error;
    return !stop.stop_requested();
  }

  static void publish(const Plan& plan, const Strings& roots, const Store& store, bool was_installed, Context& context,
                      const std::stop_token& stop) {
    Json stacks = Json::array();
    std::string text;
    for (const std::string& root : roots) {
      const Stack stack = publish_stack(store, plan, plan.at(root), context.report(), stop);
      const bool stays_behind = was_superseded(stack);
      if (!stays_behind) make_current(store, stack, context.report(), stop);
      stacks.push_back({{"name", stack.name},
                        {"version", stack.version.str()},
                        {"hash", stack.package},
                        {"prefix", store.prefix_of(plan.at(root)).string()},
                        {"stack", stack.tree.string()},
                        {"module", stack.module_name()},
                        {"current", !stays_behind}});
      text += fmt::format("{} {} installed\n  module use {} && module load {}\n", plan.at(root).label(),
                          was_installed ? "is already" : "is", shell_quote((stack.root() / "modules/lua").string()),
                          stack.module_name());
      if (stays_behind) {
        text += fmt::format("  another {} has been made current since; 'cairn switch /{}' returns to this one\n",
                            stack.name, short_hash(stack.hash));
      }
    }
    if (context.options().json) {
      print_json({{"stacks", stacks}});
    } else {
      print(text + "With Environment Modules, use modules/tcl; without modules, 'cairn env' or 'cairn run'.\n");
    }
  }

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
