#include "build/stage.hpp"
#include "cli/command.hpp"
#include "cli/removal_report.hpp"

namespace cairn {
namespace {

class GcCommand : public Command {
 public:
  About about() const override {
    return {"gc", "Remove packages that no stack or running install uses, and what crashes left", "cairn gc --dry-run"};
  }

  void declare(CLI::App& app) override {
    app.add_flag("--stages", stages_, "Also remove the build trees that failed or interrupted builds would resume in");
    app.add_flag("--sources", sources_, "Also remove the sources that would rebuild nothing that is installed");
    app.add_flag("--logs", logs_, "Also remove all logs but those of installed packages");
    app.add_flag("--dry-run", dry_run_, "Only show what would be removed, and what that would free");
  }

  int run(Context& context) override {
    const Store store(context.site());
    Removal garbage;
    Sweepings sweepings;
    if (fs::exists(store.directory())) {
      store.open_for_writing();
      garbage = collect(store, context, sweepings);
      if (sources_ || logs_)
        sweep(Housekeeper(store, dry_run_ ? garbage.packages : std::vector<Installation>(), context.report()),
              sweepings);
    }
    print_removal(garbage, dry_run_, context, sweepings);
    return 0;
  }

 private:
  Removal collect(const Store& store, Context& context, Sweepings& sweepings) const {
    const Remover remover(store, context.report());
    Removal garbage = remover.garbage();
    if (stages_) append(garbage.leftovers, remover.idle_stages(stages_directory(context.site())));
    sweepings.leftovers = Clutter::of(garbage.leftovers).footprint;
    if (!dry_run_) {
      remover.remove(garbage);
      remover.mend();
    }
    return garbage;
  }

  void sweep(const Housekeeper& housekeeper, Sweepings& sweepings) const {
    if (sources_) sweepings.sources = housekeeper.unneeded_sources();
    if (logs_) sweepings.logs = housekeeper.unneeded_logs();
    if (dry_run_) return;
    housekeeper.remove(sweepings.sources);
    housekeeper.remove(sweepings.logs);
  }

  bool stages_ = false;
  bool sources_ = false;
  bool logs_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> gc_command() { return std::make_unique<GcCommand>(); }

}  // namespace cairn
