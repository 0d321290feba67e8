#pragma once

#include "cli/command.hpp"
#include "stack/stack.hpp"

namespace cairn {

/// The virtual GPUs that a command is to run its programs on.
class VirtualGpu {
 public:
  /// --virtual-gpu, which it returns, --virtual-driver and --virtual-bar.
  CLI::Option* declare(CLI::App& app);

  bool is_wanted() const { return option_->count() > 0; }
  /// `a virtual gfx90a (AMD's driver, large BAR)`
  std::string description() const;

  struct Installed {
    Settings settings;  ///< They give the GPUs to a program, and to all that it starts.
    std::string hash;
  };

  /// Builds it on first use: into the root or, for one who cannot write there, into their own cache. Warns if none of
  /// the stack's code would run on it.
  Installed install_for(const Stack& stack, Context& context) const;

 private:
  GpuTargets devices() const;

  const CLI::Option* option_ = nullptr;
  std::string targets_;
  std::string driver_ = "amd";
  std::string bar_ = "large";
};

}  // namespace cairn
