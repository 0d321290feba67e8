#include "driver/options.hpp"

#include <cstdlib>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace vgpu {
namespace {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

bool chooses(const std::string& name, const std::string& usual, const std::string& other) {
  const std::string value = variable(name);
  if (value.empty() || value == usual || value == other) return value == other;
  throw Unsupported(name + " is '" + value + "'; set it to " + usual + " or " + other);
}

}  // namespace

Options Options::from_environment() {
  Options options;
  for (const std::string& target : split(variable("CAIRN_VIRTUAL_GPU"), ',')) options.devices.emplace_back(target);
  if (options.devices.empty() || options.devices.size() > most_devices) {
    throw Unsupported("CAIRN_VIRTUAL_GPU must list from 1 to " + std::to_string(most_devices) + " targets");
  }
  options.mainline = chooses("CAIRN_VIRTUAL_GPU_DRIVER", "amd", "mainline");
  options.small_bar = chooses("CAIRN_VIRTUAL_GPU_BAR", "large", "small");
  options.traces = chooses("CAIRN_VIRTUAL_GPU_TRACE", "0", "1");
  return options;
}

}  // namespace vgpu
