#pragma once

#include <string>

#include "binary/device_code.hpp"
#include "target/gpu_target.hpp"

namespace cairn {

/// Whether code loads on a GPU whose xnack and sramecc modes may not be known. From worst to best.
enum class Fit {
  never,
  needs_xnack,   ///< Only with xnack turned on, which it is not by default.
  default_mode,  ///< With xnack off, and perhaps in just one sramecc mode.
  always,
};

/// For a bundle that has code for `targets`, by the HIP runtime's rule.
Fit fit_of(const TargetIds& targets, const GpuTarget& device);
/// That of the file's worst bundle.
Fit fit_of(const DeviceCode& code, const GpuTarget& device);

inline bool runs(Fit fit) { return fit >= Fit::default_mode; }

/// `runs on gfx90a`, and the like.
std::string describe_fit(Fit fit, const GpuTarget& device);

}  // namespace cairn
