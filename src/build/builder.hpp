#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/json.hpp"
#include "build/build_context.hpp"
#include "build/log.hpp"
#include "source/source_cache.hpp"

namespace cairn {

/// One command of a build.
struct BuildStep {
  Phase phase = Phase::build;
  Strings argv;
  bool parallel = false;  ///< It may start more jobs than one, and expects the pool to serve it.
  std::function<Outcome(const std::stop_token&)> run;
};

/// What a build asks of whoever schedules it.
struct BuildHooks {
  std::function<void(Phase phase)> enter_phase;
  std::function<Outcome(const BuildStep&)> execute;
  std::function<void(const std::string& note)> tell;
};

/// Takes one package from its sources to a filled prefix, going on from wherever an earlier attempt stopped.
class Builder {
 public:
  Builder(const BuildJob& job, const Sandbox& sandbox, Stage stage, BuildLog& log, BuildHooks hooks)
      : job_(job), sandbox_(sandbox), stage_(std::move(stage)), log_(log), hooks_(std::move(hooks)) {}

  /// The prefix is empty. Returns, for the manifest, how the package was built.
  Json build(const SourceCache& sources);

 private:
  bool resume_or_clear_stage();
  void prepare_sources(const UnpackedSources& unpacked);
  void compile_and_install();
  void keep_logs(const fs::path& build_directory) const;
  void run_steps(Phase phase, const Steps& steps, const fs::path& directory);
  Error step_failure(const BuildStep& step, const Outcome& outcome) const;

  BuildJob job_;
  const Sandbox& sandbox_;
  Stage stage_;
  BuildLog& log_;
  BuildHooks hooks_;
  std::optional<BuildContext> context_;
};

/// Where a prefix keeps what its configure step wrote, for audits and for `impact`.
fs::path kept_logs(const fs::path& prefix);

}  // namespace cairn
