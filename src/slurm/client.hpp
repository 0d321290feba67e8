#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "slurm/jobs.hpp"

namespace cairn {

struct SlurmJobState {
  std::string state;  ///< As squeue words it, such as PENDING.
  std::string place;  ///< Its node, or in brackets why it waits or how it ended.

  /// Whether it still waits, runs or is being cleaned up.
  bool active() const;
};

/// By job ID.
using SlurmQueue = std::map<std::string, SlurmJobState>;

struct SlurmNode {
  std::string name;
  int cores = 1;
};

/// Slurm's own commands, run in the user's environment.
class SlurmClient {
 public:
  explicit SlurmClient(Environment environment);

  /// What a job can get on some node of `partition`, or of the default partition. Nothing if no Slurm answers.
  std::optional<SlurmLimits> limits(const std::string& partition) const;
  /// Returns the job's ID.
  std::string submit(const std::string& script) const;
  /// The user's jobs whose names start with `prefix`. Slurm remembers a finished one for some minutes.
  SlurmQueue jobs(const std::string& prefix) const;
  void cancel(const Strings& ids) const;

  /// The nodes of the allocation that this process is in; none outside of one.
  std::vector<SlurmNode> allocation() const;

 private:
  std::string ask(Strings command) const;

  Environment environment_;
};

/// Reads lines of `sinfo --format '%P|%c|%m|%l'`.
SlurmLimits parse_slurm_limits(const std::string& listing, const std::string& partition);

/// Expands a list such as `72(x2),36` to one count for each node.
std::vector<int> parse_slurm_cores(const std::string& list);

}  // namespace cairn
