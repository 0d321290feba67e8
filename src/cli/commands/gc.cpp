#include <algorithm>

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
    app.add_flag("--dry-run", dry_run_, "Only show what would be removed");
  }

  int run(Context& context) override {
    const Store store(context.site());
    print_removal(fs::exists(store.directory()) ? collect(store, context.site(), context.report()) : Removal{},
                  dry_run_, context);
    return 0;
  }

 private:
  Removal collect(const Store& store, const Site& site, const Report& report) const {
    store.open_for_writing();
    const Remover remover(store, report);
    Removal garbage = remover.garbage();
    if (stages_) append(garbage.leftovers, remover.idle_stages(stages_directory(site)));
    if (!dry_run_) {
      remover.remove(garbage);
      remover.mend();
    }
    return garbage;
  }

  bool stages_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> gc_command() { return std::make_unique<GcCommand>(); }

}  // namespace cairn
