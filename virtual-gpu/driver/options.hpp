#pragma once

#include <vector>

#include "base/processor.hpp"

namespace vgpu {

/// The machine to model. It comes from the environment, so that it reaches every process of a job, on any node.
struct Options {
  static constexpr size_t most_devices = 8;

  std::vector<Processor> devices;
  bool mainline = false;   ///< Linux's own driver lacks the calls by which AMD's shares memory between processes.
  bool small_bar = false;  ///< The CPU then cannot reach device memory.
  bool traces = false;

  static Options from_environment();
};

/// The number by which the driver's calls name a device.
constexpr u32 gpu_id_of(size_t device) { return 1000 + device; }
constexpr u32 first_render_node = 128;
constexpr u64 vram_bytes = u64{8} << 30;

}  // namespace vgpu
