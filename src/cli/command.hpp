#pragma once

#include <memory>

#include <CLI/CLI.hpp>

#include "cli/context.hpp"

namespace cairn {

/// One verb of the command line. `cli/commands/NAME.cpp` defines `std::unique_ptr<Command> NAME_command()`.
class Command {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;
  };

  virtual ~Command() = default;

  virtual About about() const = 0;
  /// Binds the verb's own arguments to members.
  virtual void declare(CLI::App& app) = 0;
  /// Where the words after `--` go, untouched, for a verb that takes a command line of its own.
  virtual Strings* trailing_words() { return nullptr; }
  /// Returns the exit status.
  virtual int run(Context& context) = 0;
};

std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace cairn
