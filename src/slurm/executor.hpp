#pragma once

#include "install/install.hpp"

namespace cairn {

struct SlurmOptions {
  SiteOptions site;      ///< As the user gave them. Workers get the same, but for each job's own cores and memory.
  Strings install_args;  ///< Further arguments for each worker's `install`, such as `--unsigned`.
  bool detach = false;   ///< Return as soon as the jobs are queued.
};

/// Has Slurm install the packages, and then publish the stacks. If this plan's jobs are already queued, it follows
/// those instead of submitting more. Inside an allocation, it runs job steps on the allocation's nodes.
class SlurmExecutor : public Executor {
 public:
  explicit SlurmExecutor(SlurmOptions options) : options_(std::move(options)) {}

  /// Detaching and stopping both leave queued jobs running.
  bool execute(const InstallRun& run) override;
  /// The batch scripts that `execute` would submit. Writes nothing and needs no Slurm.
  std::string scripts(const Plan& plan, const Site& site) const;

 private:
  SlurmOptions options_;
};

/// Cancels this plan's jobs and waits until they are gone. Returns how many there were.
size_t cancel_on_slurm(const Plan& plan, const Site& site);

}  // namespace cairn
