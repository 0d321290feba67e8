#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/virtual_gpu.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

class RunCommand : public Command {
 public:
  About about() const override {
    return {"run", "Run the command after -- in a stack's environment", "cairn run rocm -- hipcc --version"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The stack")->type_name("SPEC")->required();
    declare_partition(app, partition_);
    virtual_gpu_.declare(app);
  }

  Strings* trailing_words() override { return &command_; }

  int run(Context& context) override {
    if (command_.empty()) throw malformed("no command follows the spec").with_hint("write 'cairn run SPEC -- COMMAND'");
    const Site& site = context.site();
    const Store store(site);
    const Stack stack = pick_stack(store, one_spec_from(words_), partition_);
    Settings settings = all_settings(stack);
    Strings used = stack.needs;
    if (virtual_gpu_.is_wanted()) {
      const VirtualGpu::Installed gpu = virtual_gpu_.install_for(stack, context);
      settings.add(gpu.settings);
      used.push_back(gpu.hash);
      context.report()({.text = "running on " + virtual_gpu_.description()});
    }
    if (fs::exists(store.directory())) pin_until_exit(store, used);
    become({.argv = command_, .environment = settings.applied_to(site.host.environment)});
  }

 private:
  Strings words_;
  std::string partition_;
  Strings command_;
  VirtualGpu virtual_gpu_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace cairn
