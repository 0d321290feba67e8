#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/process.hpp"

namespace cairn {

struct SlurmJobState {
  std::string state;  ///< As squeue words it, such as PENDING.
  std::string place;  ///< Its node, or in brackets why it waits or how it ended.
  std::string name;

  /// Whether it still waits, runs or is being cleaned up.
  bool active() const;
  /// Whether it waits for a reason that no other job's end will cure.
  bool is_stuck() const;
};

/// By job ID.
using SlurmQueue = std::map<std::string, SlurmJobState>;

struct SlurmNode {
  std::string name;
  int cores = 1;
};

/// The fields of a node, a partition, a QOS or the like, under Slurm's names.
using SlurmRecord = std::map<std::string, std::string>;
using SlurmRecords = std::vector<SlurmRecord>;

struct AcceptedJob {
  std::string id;
  std::string cluster;  ///< Empty for the local one. An ID means something only there.
};

/// sbatch's refusal of a job because the user or the account has too many.
struct SubmitLimit {
  std::string reason;  ///< Such as QOSMaxSubmitJobPerUserLimit.
};

/// Slurm's own commands, for one cluster.
class SlurmClient {
 public:
  explicit SlurmClient(Environment environment) : environment_(std::move(environment)) {}

  /// A client for that cluster; the empty name is the local one's.
  SlurmClient on(const std::string& cluster) const;
  /// The names in a value of --clusters.
  Strings clusters(const std::string& list) const;

  SlurmRecord config() const;
  /// `nodes` or `partitions`.
  SlurmRecords show(const std::string& entities) const;
  /// The rows of `sacctmgr show QUERY...`.
  SlurmRecords accounting(const Strings& query, const Strings& columns) const;

  /// Throws any other refusal.
  std::variant<AcceptedJob, SubmitLimit> submit(const std::string& script) const;
  /// The user's jobs whose names start with `prefix`. Slurm remembers a finished one for some minutes.
  SlurmQueue jobs(const std::string& prefix) const;
  void cancel(const Strings& ids) const;

  /// The nodes of the allocation that this process is in; none outside of one.
  std::vector<SlurmNode> allocation() const;

 private:
  std::string ask(Strings command) const;

  Environment environment_;
  std::string cluster_;
};

/// Reads the lines of `scontrol --oneliner show`. A value with blanks is cut at the first.
SlurmRecords parse_slurm_records(const std::string& listing);

/// Expands a list such as `72(x2),36` to one count for each node.
std::vector<int> parse_slurm_cores(const std::string& list);

}  // namespace cairn
