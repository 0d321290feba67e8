#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace cairn {

struct QueuedJob {
  std::string id;
  std::string name;
  Strings packages;
};

/// The jobs that were queued for one plan.
struct Submission {
  std::string cluster;  ///< Empty for the local one.
  std::vector<QueuedJob> jobs;
};

/// `directory` is the run's.
void record_submission(const fs::path& directory, const Submission& submission);
/// It has no jobs if none were recorded.
Submission recorded_submission(const fs::path& directory);

}  // namespace cairn
