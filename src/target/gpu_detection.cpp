#include <cstdlib>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "target/gpu_target.hpp"

namespace cairn {
namespace {

/// Zero for a CPU, and for a GPU outside the job's device cgroup, whose file cannot be read.
unsigned long kfd_target_version(const fs::path& node) {
  std::ifstream properties(node / "properties");
  for (std::string line; std::getline(properties, line);) {
    const Strings words = split(line, " \t");
    if (words.size() == 2 && words[0] == "gfx_target_version") return std::strtoul(words[1].c_str(), nullptr, 10);
  }
  return 0;
}

}  // namespace

Strings detect_gpu_processors(const fs::path& sysfs) {
  Strings processors;
  for (const fs::path& node : list_directory(sysfs / "class/kfd/kfd/topology/nodes")) {
    const unsigned long version = kfd_target_version(node);
    // Minor and stepping are stored in decimal and named in hexadecimal: 90010 is gfx90a.
    if (version != 0) {
      processors.push_back(fmt::format("gfx{}{:x}{:x}", version / 10000 % 100, version / 100 % 100, version % 100));
    }
  }
  return processors;
}

GpuTargets detect_gpus(const fs::path& sysfs) {
  std::set<GpuTarget> distinct;
  for (const std::string& name : detect_gpu_processors(sysfs)) {
    if (const GpuProcessor* processor = find_gpu_processor(name)) distinct.insert(GpuTarget::of(*processor));
  }
  return {distinct.begin(), distinct.end()};
}

}  // namespace cairn
