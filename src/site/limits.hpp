#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/units.hpp"

namespace cairn {

/// An amount that this process may use, and what sets it.
struct ResourceLimit {
  std::uint64_t amount = 0;
  std::string set_by;
};

/// The least of the CPU affinity, the cgroups' quotas and Slurm's allocation.
ResourceLimit allowed_cores(const fs::path& sysfs, const Environment& environment);
/// The least of the machine's memory, the cgroups' limits and Slurm's allocation, in bytes.
ResourceLimit allowed_memory(const fs::path& sysfs, const Environment& environment);

/// Reads a memory budget, and refuses one too small for any compiler: that is a size whose unit was left out.
Bytes parse_memory(std::string_view text);

/// How many processes the kernel has killed for memory in this process's cgroup; zero where it does not tell.
std::uint64_t oom_kill_count(const fs::path& sysfs);

/// A process's directories for `controller` under `sysfs`, in cgroup v1 and then v2, each followed by its ancestors.
/// `membership` is the text of /proc/PID/cgroup.
Paths cgroup_directories(const fs::path& sysfs, const std::string& controller, std::string_view membership);

}  // namespace cairn
