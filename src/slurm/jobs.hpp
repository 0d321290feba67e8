#pragma once

#include <string>
#include <vector>

#include "base/units.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"
#include "slurm/limits.hpp"

namespace cairn {

struct SlurmJob {
  std::string name;
  Nodes packages;
  std::vector<size_t> after;  ///< Earlier jobs that must succeed first.
  Strings after_ids;          ///< Likewise, jobs that are queued already.
  bool publishes = false;     ///< Set for the last, which ends with the stacks.
  int cores = 1;
  Bytes memory = 0;  ///< Zero to leave it to Slurm.
  int minutes = 0;
  int restarts = 0;  ///< How often it may run into its time limit and go on.
};

/// Divides what is still to be installed into jobs, each after those it needs. There are none if nothing is.
///
/// Small packages share a job only if they have the same dependencies and dependents. So `afterok`, which knows only
/// whole jobs, never cancels a package that does not depend on the one that failed. That is given up where the limits
/// allow too few jobs, or charge each for a whole node.
///
/// `queued` has the IDs of jobs that will install some packages anyway, by hash. Those are waited for.
std::vector<SlurmJob> slurm_jobs(const Plan& plan, const Site& site, const SlurmLimits& limits,
                                 const StringMap& queued = {});

}  // namespace cairn
