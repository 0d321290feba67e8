#pragma once

#include <stop_token>
#include <string>

#include "base/events.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

struct SlurmOptions {
  SiteOptions site;      ///< As the user gave them. Workers get the same, but for each job's own cores and memory.
  Strings install_args;  ///< Further arguments for each worker's `install`, such as `--unsigned`.
  bool detach = false;   ///< Return as soon as the jobs are queued.
};

/// The batch scripts that `install_on_slurm` would submit. Writes nothing and needs no Slurm.
std::string slurm_scripts(const Plan& plan, const Site& site, const SlurmOptions& options);

/// Has Slurm install the nodes whose action is `build` or `cache`, and then publish the stacks. The caller has
/// fetched the sources. If this plan's jobs are already queued, follows those instead of submitting more. Inside an
/// allocation, runs job steps on its nodes. Throws if a package fails.
///
/// Returns whether the installation is complete: false after `detach` or `stop`, which leave queued jobs running.
bool install_on_slurm(const Plan& plan, const Site& site, const SlurmOptions& options, const Report& report,
                      const std::stop_token& stop);

/// Names the plan's jobs, and the pin that keeps its packages while they wait. Whoever publishes the stacks unpins it.
std::string slurm_run_name(const Plan& plan, const Site& site);

/// Cancels this plan's jobs and waits until they are gone. Returns how many there were.
size_t cancel_on_slurm(const Plan& plan, const Site& site);

}  // namespace cairn
