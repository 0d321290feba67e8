#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "target/gpu_target.hpp"

namespace cairn {
namespace {

struct KfdDevice {
  unsigned long node = 0;
  /// Zero for a CPU, and for a GPU outside the job's device cgroup, whose file cannot be read.
  unsigned long version = 0;
  std::string uuid;
};

unsigned long number_in(const std::string& text) { return std::strtoul(text.c_str(), nullptr, 10); }

std::vector<KfdDevice> kfd_devices(const fs::path& sysfs) {
  std::vector<KfdDevice> devices;
  for (const fs::path& node : list_directory(sysfs / "class/kfd/kfd/topology/nodes")) {
    KfdDevice device{number_in(node.filename())};
    std::ifstream properties(node / "properties");
    for (std::string line; std::getline(properties, line);) {
      const Strings words = split(line, " \t");
      if (words.size() == 2 && words[0] == "gfx_target_version") device.version = number_in(words[1]);
      if (words.size() == 2 && words[0] == "unique_id") device.uuid = fmt::format("gpu-{:016x}", number_in(words[1]));
    }
    if (device.version != 0) devices.push_back(device);
  }
  std::ranges::sort(devices, {}, &KfdDevice::node);
  return devices;
}

/// By index or UUID. As in the runtimes, the list ends at the first entry that names no device.
std::vector<KfdDevice> chosen_by(const std::string& list, const std::vector<KfdDevice>& devices) {
  std::vector<KfdDevice> chosen;
  for (const std::string& entry : split(lower(list), ", ")) {
    const bool is_index = entry.find_first_not_of("0123456789") == std::string::npos;
    const auto has_uuid = [&](const KfdDevice& device) { return device.uuid.starts_with(entry); };
    const size_t index = is_index ? number_in(entry) : std::ranges::find_if(devices, has_uuid) - devices.begin();
    if (index >= devices.size()) break;
    chosen.push_back(devices[index]);
  }
  return chosen;
}

std::string processor_of(const KfdDevice& device, const Environment& environment) {
  for (const std::string& name :
       {fmt::format("HSA_OVERRIDE_GFX_VERSION_{}", device.node), {"HSA_OVERRIDE_GFX_VERSION"}}) {
    const Strings parts = split(value_of(environment, name), ".");
    if (parts.size() == 3)
      return fmt::format("gfx{}{:x}{:x}", number_in(parts[0]), number_in(parts[1]), number_in(parts[2]));
  }
  // Minor and stepping are stored in decimal and named in hexadecimal: 90010 is gfx90a.
  return fmt::format("gfx{}{:x}{:x}", device.version / 10000 % 100, device.version / 100 % 100, device.version % 100);
}

}  // namespace

Strings detect_gpu_processors(const fs::path& sysfs, const Environment& environment) {
  std::vector<KfdDevice> devices = kfd_devices(sysfs);
  if (environment.contains("ROCR_VISIBLE_DEVICES"))
    devices = chosen_by(environment.at("ROCR_VISIBLE_DEVICES"), devices);
  // HIP chooses among what ROCr has left, by the first of these that is set.
  for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}) {
    if (value_of(environment, name).empty()) continue;
    devices = chosen_by(environment.at(name), devices);
    break;
  }
  return texts_of(devices, [&](const KfdDevice& device) { return processor_of(device, environment); });
}

GpuTargets detect_gpus(const fs::path& sysfs, const Environment& environment) {
  std::set<GpuTarget> distinct;
  for (const std::string& name : detect_gpu_processors(sysfs, environment)) {
    if (const GpuProcessor* processor = find_gpu_processor(name)) distinct.insert(GpuTarget::of(*processor));
  }
  return {distinct.begin(), distinct.end()};
}

GpuTargets in_xnack_mode(GpuTargets gpus, const Environment& environment) {
  const std::string setting = value_of(environment, "HSA_XNACK");
  for (GpuTarget& gpu : gpus) {
    if (!gpu.facts().has_xnack || (setting != "0" && setting != "1")) continue;
    gpu = GpuTarget::of(gpu.facts(), gpu.sramecc(), setting == "1" ? GpuTarget::Mode::on : GpuTarget::Mode::off);
  }
  return gpus;
}

}  // namespace cairn
