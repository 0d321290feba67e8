#pragma once

#include <vector>

#include "slurm/client.hpp"
#include "slurm/run.hpp"

namespace cairn {

/// Runs `jobs` as steps of the present allocation, one at a time on each of its nodes. A step that fails holds back
/// only those that wait for it. The job for the stacks is left to the caller.
void run_slurm_steps(const SlurmRun& slurm_run, const std::vector<SlurmJob>& jobs, const std::vector<SlurmNode>& nodes,
                     const Site& site, const SlurmOptions& options, const Report& report, const std::stop_token& stop);

}  // namespace cairn
