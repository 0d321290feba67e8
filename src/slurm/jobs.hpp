#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

/// The most that one job may ask for.
struct SlurmLimits {
  int cores = 1;
  Bytes memory = 0;  ///< Zero if the cluster does not account for memory.
  std::optional<int> minutes;
};

struct SlurmJob {
  std::string name;
  Nodes packages;             ///< Empty for the job that publishes the stacks.
  std::vector<size_t> after;  ///< Earlier jobs that must succeed first.
  int cores = 1;
  Bytes memory = 0;  ///< Zero to leave it to Slurm.
  int minutes = 0;
  int restarts = 0;  ///< How often it may run into its time limit and go on.
};

/// Divides what is still to be installed into jobs, each after those it needs, and ends with one for the stacks.
/// Small packages share a job only if they have the same dependencies and dependents. So `afterok`, which knows only
/// whole jobs, never cancels a package that does not depend on the one that failed.
std::vector<SlurmJob> slurm_jobs(const Plan& plan, const Site& site, const SlurmLimits& limits);

/// Reads any form that sbatch's --time takes, rounding up. Nothing stands for no limit.
std::optional<int> parse_slurm_minutes(std::string_view text);

}  // namespace cairn
