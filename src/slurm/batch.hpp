#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "slurm/client.hpp"
#include "slurm/run.hpp"
#include "slurm/submission.hpp"

namespace cairn {

/// Slurm took only so many jobs, which have been cancelled again.
struct FullQueue {
  long room = 0;
  std::string reason;
};

/// A run's jobs in Slurm's queue. They need nothing from this process once they are submitted.
class SlurmBatch {
 public:
  explicit SlurmBatch(const SlurmRun& slurm_run) : run_(slurm_run), client_(slurm_run.sbatch().environment()) {}

  /// What the last `submit` queued, perhaps in another process, if any of it still waits or runs.
  std::optional<Submission> unfinished() const;
  /// For each package, by hash, that the unfinished jobs of another plan will install in this root: the job's ID.
  StringMap queued_elsewhere() const;
  /// Submits all of the jobs or none, to one cluster, and records them.
  std::variant<Submission, FullQueue> submit(const std::vector<SlurmJob>& jobs, const SlurmOptions& options) const;
  /// Reports each change until all have ended, and returns true; or until `stop`.
  bool follow(const Submission& submission, const Report& report, const std::stop_token& stop) const;
  /// Returns once one of the user's jobs has ended, or at `stop`. False at once if the user has none.
  bool wait_for_room(const std::stop_token& stop) const;
  /// Returns when none is left, with how many there were.
  size_t cancel() const;

 private:
  /// That of the recorded jobs, and those to which new ones could go.
  Strings clusters_in_use() const;
  /// The IDs of those that wait or run there.
  Strings active_on(const std::string& cluster) const;
  size_t cancel_on(const std::string& cluster) const;

  const SlurmRun& run_;
  SlurmClient client_;
};

}  // namespace cairn
