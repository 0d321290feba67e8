#include "base/embedded.hpp"
#include "cli/command.hpp"

namespace cairn {
namespace {

/// A line that roff prints as it stands, whatever it starts with.
std::string roff_line(std::string text) {
  for (const auto& [plain, escaped] :
       {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"^", "\\(ha"}, {"~", "\\(ti"}, {"\n", "\n.br\n\\&"}}) {
    text = replace_all(text, plain, escaped);
  }
  return "\\&" + text + "\n";
}

std::string roff_options(const CLI::App& app) {
  std::string text;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty() || (app.get_parent() && option == app.get_help_ptr())) continue;
    const bool has_value = !option->get_positional() && option->get_items_expected_min() > 0;
    const std::string usage = replace_all(option->get_name(option->get_positional(), true), ",", ", ") +
                              (has_value ? " " + option->get_type_name() : "");
    text += ".TP\n.B " + roff_line(usage) + roff_line(option->get_description());
  }
  return text;
}

/// Writes the man page from the command line's own declarations, so that the two cannot drift apart.
class ManualCommand : public Command {
 public:
  About about() const override { return {"manual", "Print the man page", "cairn manual | man -l -"}; }

  void declare(CLI::App& app) override { program_ = app.group("")->get_parent(); }

  int run(Context& /*context*/) override {
    std::string commands;
    for (const auto& command : all_commands()) {
      const About described = command->about();
      const CLI::App& verb = *program_->get_subcommand(described.name);
      if (verb.get_group().empty()) continue;
      commands += ".SS " + roff_line(described.name) + roff_line(described.summary + ".") + ".IP\n.EX\n" +
                  roff_line(described.example) + ".EE\n" + roff_options(verb);
    }
    std::string page = replace_all(std::string(embedded_file("manual.roff")), "@VERSION@", cairn_version());
    page = replace_all(page, "@OPTIONS@\n", roff_options(*program_));
    print(replace_all(page, "@COMMANDS@\n", commands));
    return 0;
  }

 private:
  CLI::App* program_ = nullptr;
};

}  // namespace

std::unique_ptr<Command> manual_command() { return std::make_unique<ManualCommand>(); }

}  // namespace cairn
