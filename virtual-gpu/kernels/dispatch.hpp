#pragma once

#include "kernels/device.hpp"
#include "kernels/launch.hpp"

namespace vgpu {

struct Effort {
  u64 instructions = 0;  ///< Each counts once for its whole wave.
  u64 cpu_nanoseconds = 0;
};

/// Runs all groups of a launch, on this thread and, if that takes long, on others. Returns early once `stopped` is set.
/// Throws the first fault of any wave.
Effort run_kernel(Device& device, const Launch& launch, const std::atomic<bool>& stopped);

}  // namespace vgpu
