#pragma once

#include <optional>

#include "base/events.hpp"
#include "slurm/client.hpp"
#include "slurm/limits.hpp"
#include "slurm/sbatch_options.hpp"

namespace cairn {

/// Limits within which a job with these options can start in each partition and cluster that they name, and on each
/// node there that meets their constraint. Nothing, with a warning, if Slurm does not tell.
std::optional<SlurmLimits> cluster_limits(const SlurmClient& client, const SbatchOptions& options,
                                          const Report& report);

}  // namespace cairn
