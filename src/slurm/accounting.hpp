#pragma once

#include "base/events.hpp"
#include "slurm/client.hpp"
#include "slurm/limits.hpp"
#include "slurm/sbatch_options.hpp"

namespace cairn {

/// Adds the limits of the partition's QOS, the job's QOS and the user's association, if the cluster enforces them.
/// They must be read beforehand: unless a QOS has DenyOnLimit, a job that exceeds them is accepted, even by
/// --test-only, and waits for ever. Warns if they cannot be read.
void narrow_to_accounting(SlurmLimits& limits, const SlurmClient& client, const SlurmRecord& config,
                          const SlurmRecord& partition, const SbatchOptions& options, const Report& report);

}  // namespace cairn
