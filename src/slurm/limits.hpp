#pragma once

#include <algorithm>
#include <climits>
#include <optional>
#include <string_view>

namespace cairn {

/// What one job may ask for, and how many there may be. Memory is in megabytes, as in Slurm.
struct SlurmLimits {
  static constexpr long none = INT_MAX;

  long cores = none;
  long memory = none;  ///< What every eligible node has. Zero to leave memory to Slurm.
  long minutes = none;
  long largest_memory = none;  ///< What the largest has.
  long memory_per_core = none;
  long core_minutes = none;
  long jobs = none;
  long fewest_cores = 1;
  bool whole_nodes = false;  ///< A job is given a node, and charged for it, whatever it asks for.

  void cap_memory(long most) {
    memory = std::min(memory, most);
    largest_memory = std::min(largest_memory, most);
  }
};

inline void lower_to(long& limit, long most) { limit = std::min(limit, most); }

/// A whole number, or nothing for a word such as UNLIMITED.
std::optional<long> parse_slurm_count(std::string_view text);

/// Reads any form that sbatch's --time takes, rounding up. Nothing stands for no limit.
std::optional<int> parse_slurm_minutes(std::string_view text);

}  // namespace cairn
