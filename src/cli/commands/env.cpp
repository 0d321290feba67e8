#include "cli/command.hpp"
#include "cli/installed.hpp"

namespace cairn {
namespace {

class EnvCommand : public Command {
 public:
  About about() const override {
    return {"env", "Print shell commands that do what loading a stack's module does", "eval \"$(cairn env rocm)\""};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The stack")->type_name("SPEC")->required();
    declare_partition(app, partition_);
  }

  int run(Context& context) override {
    const Settings settings = all_settings(pick_stack(Store(context.site()), one_spec_from(words_), partition_));
    context.print_result({{"set", settings.set}, {"prepend", settings.prepend}}, settings.shell_text());
    return 0;
  }

 private:
  Strings words_;
  std::string partition_;
};

}  // namespace

std::unique_ptr<Command> env_command() { return std::make_unique<EnvCommand>(); }

}  // namespace cairn
