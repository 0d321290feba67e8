#include "site/limits.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <sstream>

#include <sched.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {
namespace {

/// Empty for a file that is missing or closed to us: which of them exist depends on the kernel and the container.
std::string kernel_text(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// Zero for "max", "-1" and whatever else is not a count.
std::uint64_t count_in(std::string_view text) {
  std::uint64_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count;
}

void tighten(ResourceLimit& resource, std::uint64_t limit, const std::string& set_by) {
  if (limit != 0 && limit < resource.amount) resource = {limit, set_by};
}

Paths own_cgroups(const fs::path& sysfs, const std::string& controller) {
  return cgroup_directories(sysfs, controller, kernel_text("/proc/self/cgroup"));
}

std::uint64_t cgroup_cores(const fs::path& cgroup) {
  const Strings words = split(kernel_text(cgroup / "cpu.max") + kernel_text(cgroup / "cpu.cfs_quota_us") + " " +
                                  kernel_text(cgroup / "cpu.cfs_period_us"),
                              " \n");
  const std::uint64_t period = words.size() == 2 ? count_in(words[1]) : 0;
  return period == 0 ? 0 : (count_in(words[0]) + period - 1) / period;
}

std::string slurm_cores_variable(const Environment& environment) {
  return environment.contains("SLURM_CPUS_PER_TASK") ? "SLURM_CPUS_PER_TASK" : "SLURM_CPUS_ON_NODE";
}

}  // namespace

Paths cgroup_directories(const fs::path& sysfs, const std::string& controller, std::string_view membership) {
  fs::path in_v1;
  fs::path in_v2;
  for (const std::string& line : lines_of(membership)) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const Strings controllers = split(line.substr(first + 1, second - first - 1), ",");
    const fs::path path = fs::path(line.substr(second + 1)).relative_path();
    if (controllers.empty()) in_v2 = path;
    if (std::ranges::find(controllers, controller) != controllers.end()) in_v1 = path;
  }

  Paths directories;
  const auto add_lineage = [&](const fs::path& mount, fs::path path) {
    for (; !path.empty(); path = path.parent_path()) directories.push_back(mount / path);
    directories.push_back(mount);
  };
  add_lineage(sysfs / "fs/cgroup" / controller, in_v1);
  add_lineage(sysfs / "fs/cgroup", in_v2);
  return directories;
}

ResourceLimit allowed_cores(const fs::path& sysfs, const Environment& environment) {
  // One set holds 1024 processors, and the call fails on a machine that has more.
  std::array<cpu_set_t, 16> affinity{};
  sched_getaffinity(0, sizeof affinity, affinity.data());
  ResourceLimit cores{static_cast<std::uint64_t>(std::max(1, CPU_COUNT_S(sizeof affinity, affinity.data()))),
                      "the CPU affinity"};
  for (const fs::path& cgroup : own_cgroups(sysfs, "cpu")) tighten(cores, cgroup_cores(cgroup), cgroup);
  const std::string variable = slurm_cores_variable(environment);
  tighten(cores, count_in(value_of(environment, variable)), variable);
  return cores;
}

ResourceLimit allowed_memory(const fs::path& sysfs, const Environment& environment) {
  ResourceLimit memory{static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * static_cast<Bytes>(sysconf(_SC_PAGESIZE)),
                       "the machine"};
  for (const fs::path& cgroup : own_cgroups(sysfs, "memory")) {
    for (const char* file : {"memory.limit_in_bytes", "memory.max", "memory.high"}) {
      tighten(memory, count_in(kernel_text(cgroup / file)), cgroup / file);
    }
  }
  const auto number = [&](const std::string& variable) { return count_in(value_of(environment, variable)); };
  tighten(memory, number("SLURM_MEM_PER_NODE") * mebibyte, "SLURM_MEM_PER_NODE");
  tighten(memory, number("SLURM_MEM_PER_CPU") * number(slurm_cores_variable(environment)) * mebibyte,
          "SLURM_MEM_PER_CPU");
  return memory;
}

Bytes parse_memory(std::string_view text) {
  const Bytes memory = parse_size(text);
  if (memory >= mebibyte) return memory;
  throw malformed("no build fits in {} of memory", format_size(memory)).with_hint("give a unit, as in 64G");
}

std::uint64_t oom_kill_count(const fs::path& sysfs) {
  constexpr std::string_view counter = "oom_kill ";
  for (const fs::path& cgroup : own_cgroups(sysfs, "memory")) {
    for (const char* file : {"memory.oom_control", "memory.events"}) {
      for (const std::string& line : lines_of(kernel_text(cgroup / file))) {
        if (line.starts_with(counter)) return count_in(line.substr(counter.size()));
      }
    }
  }
  return 0;
}

}  // namespace cairn
