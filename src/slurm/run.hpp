#pragma once

#include <map>
#include <string>

#include "slurm/executor.hpp"
#include "slurm/jobs.hpp"
#include "slurm/sbatch_options.hpp"

namespace cairn {

/// One plan's installation into one root by Slurm: its files, and what its jobs run. The same plan and root always
/// give the same name, which is how a later command finds the jobs again.
class SlurmRun {
 public:
  SlurmRun(const Plan& plan, const Site& site);

  /// `cairn-` and eight digits. Every job's name starts with it.
  const std::string& name() const { return name_; }
  const SbatchOptions& sbatch() const { return sbatch_; }
  const fs::path& directory() const { return directory_; }
  fs::path lock_file() const { return directory_ / "plan.lock"; }
  fs::path output_of_job(const std::string& job) const { return directory_ / (job + ".out"); }

  /// Clears an earlier attempt's files away, and writes the lock file.
  void prepare() const;

  Strings worker_command(const SlurmJob& job, const SlurmOptions& options) const;
  /// `ids` are those of the plan's earlier jobs.
  std::string script(const SlurmJob& job, const Strings& ids, const SlurmOptions& options) const;

  /// Throws unless every package is installed. `job_of` has the job of each package that had one, by name.
  void expect_installed(const std::map<std::string, std::string>& job_of) const;

 private:
  Strings directives(const SlurmJob& job, const Strings& ids) const;

  const Plan& plan_;
  const Site& site_;
  std::string name_;
  fs::path directory_;
  SbatchOptions sbatch_;
};

}  // namespace cairn
