#pragma once

#include <string>
#include <vector>

#include "slurm/client.hpp"
#include "slurm/run.hpp"

namespace cairn {

struct QueuedJob {
  std::string id;
  std::string name;
  Strings packages;
};

/// A run's jobs in Slurm's queue. They need nothing from this process once they are submitted.
class SlurmBatch {
 public:
  SlurmBatch(const SlurmRun& slurm_run, const SlurmClient& client) : run_(slurm_run), client_(client) {}

  /// The IDs of those that wait or run.
  Strings active() const;
  /// Submits all of the jobs or none, and records them.
  std::vector<QueuedJob> submit(const std::vector<SlurmJob>& jobs, const SlurmOptions& options) const;
  /// What the last `submit` recorded, perhaps in another process.
  std::vector<QueuedJob> recorded() const;
  /// Reports each change until all have ended, and returns true; or until `stop`.
  bool follow(const std::vector<QueuedJob>& jobs, const Report& report, const std::stop_token& stop) const;
  /// Returns when none is left, with how many there were.
  size_t cancel() const;

 private:
  void record(const std::vector<QueuedJob>& jobs) const;

  const SlurmRun& run_;
  const SlurmClient& client_;
};

}  // namespace cairn
