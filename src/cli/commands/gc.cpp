#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/removal_report.hpp"

namespace cairn {
namespace {

class GcCommand : public Command {
 public:
  About about() const override {
    return {"gc", "Remove packages that no stack or running install uses, and what crashes left", "cairn gc --dry-run"};
  }

  void declare(CLI::App& app) override { app.add_flag("--dry-run", dry_run_, "Only say what would go"); }

  int run(Context& context) override {
    const Store store(context.site());
    print_removal(fs::exists(store.directory()) ? collect(store, context.report()) : Removal{}, dry_run_, context);
    return 0;
  }

 private:
  Removal collect(const Store& store, const Report& report) const {
    store.open_for_writing();
    const Remover remover(store, report);
    Removal garbage = remover.garbage();
    if (!dry_run_) {
      remover.remove(garbage);
      remover.mend();
    }
    return garbage;
  }

  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> gc_command() { return std::make_unique<GcCommand>(); }

}  // namespace cairn
