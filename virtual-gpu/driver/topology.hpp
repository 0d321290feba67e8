#pragma once

#include <map>
#include <string>

#include "driver/options.hpp"

namespace vgpu {

/// The files in which the driver describes the machine, by their paths below its `topology` directory in sysfs.
/// Node 0 is the CPU, and the devices follow.
std::map<std::string, std::string> topology_files(const Options& options);

}  // namespace vgpu
