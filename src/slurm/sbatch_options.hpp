#pragma once

#include <string>

#include "recipe/instructions.hpp"
#include "site/site.hpp"

namespace cairn {

/// What the configuration and the environment ask of every job. sbatch would let any `SBATCH_*` variable override a
/// script, so those that say where to run become lines of it, and those that contradict it are withheld.
class SbatchOptions {
 public:
  SbatchOptions(const SlurmSettings& settings, Environment environment);

  /// By long name, such as `qos`.
  bool has(const std::string& name) const { return values_.contains(name); }
  std::string value(const std::string& name) const { return value_of(values_, name); }

  /// They follow cairn's own in a script, and so win. Refuses those with which jobs could not be ordered or found.
  const Strings& directives() const;
  /// For Slurm's commands.
  const Environment& environment() const { return environment_; }
  /// What became of the variables that the script does not show.
  const Strings& notes() const { return notes_; }

 private:
  void add(const std::string& name, const std::string& value);
  void read_options(const Strings& words);
  void read_variables();

  StringMap values_;
  Strings directives_;
  Environment environment_;
  Strings notes_;
};

}  // namespace cairn
