#pragma once

#include <optional>

#include "build/job.hpp"
#include "build/sandbox.hpp"
#include "build/stage.hpp"
#include "build/supervisor_link.hpp"
#include "plan/placeholders.hpp"

namespace cairn {

/// A stage that is set up for one package: its tools, its environment and what its sandbox shows.
class BuildContext {
 public:
  enum class Prefix { writable, read_only };

  /// Writes the shims afresh, since cairn or a tool may have moved since the last attempt.
  BuildContext(const BuildJob& job, const Sandbox& sandbox, Stage stage, Prefix prefix);

  const Placeholders& placeholders() const { return placeholders_; }

  /// Runs a step in here, under cairn-step's supervision.
  Outcome run(const StepRequest& step, const SupervisorLink::OutputListener& on_output, const std::stop_token& stop) {
    return supervisor_->run(step, on_output, stop);
  }

  /// Leaves the stage's `shell_script`, which starts in `directory`.
  void write_shell_script(const fs::path& directory) const;

 private:
  void install_shims(const BuildJob& job);

  const Sandbox& sandbox_;
  Stage stage_;
  fs::path step_program_;
  Placeholders placeholders_;
  Environment environment_;
  Mounts mounts_;
  std::optional<SupervisorLink> supervisor_;
};

/// Runs an installed package's programs as its audit does: sandboxed like its build, but without the build tree.
class ProofRunner {
 public:
  ProofRunner(const BuildJob& job, const Sandbox& sandbox) : job_(job), sandbox_(sandbox) {}

  Outcome run(const Strings& argv, const std::stop_token& stop = {});

 private:
  BuildJob job_;
  const Sandbox& sandbox_;
  // Made on first use: most audits run nothing.
  std::optional<TemporaryDirectory> scratch_;
  std::optional<BuildContext> context_;
};

}  // namespace cairn
