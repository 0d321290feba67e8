#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace cairn {

/// A valid AMDGPU target ID: a processor and, where it has them, its sramecc and xnack modes.
class GpuTarget {
 public:
  enum class Mode { any, off, on };

  /// Takes any letter case and product names such as `mi250x`.
  static GpuTarget parse(std::string_view text);

  const std::string& processor() const { return processor_; }
  Mode sramecc() const { return sramecc_; }
  Mode xnack() const { return xnack_; }
  /// The canonical form, such as `gfx90a:sramecc+:xnack-`.
  std::string str() const;

  /// The runtime's matching rule: whether code built for this target loads on `device`.
  bool runs_on(const GpuTarget& device) const;

  auto operator<=>(const GpuTarget&) const = default;

 private:
  std::string processor_;
  Mode sramecc_ = Mode::any;
  Mode xnack_ = Mode::any;
};

/// Sorted, without repeats.
using GpuTargets = std::vector<GpuTarget>;

/// Reads a list that one compiler call accepts. `native` stands for `local`.
GpuTargets parse_gpu_targets(std::string_view list, const GpuTargets& local = {});
std::string format_gpu_targets(const GpuTargets& targets, std::string_view separator = ",");

/// The GPUs that the kernel's KFD driver lists under `sysfs`.
GpuTargets detect_gpus(const fs::path& sysfs);

}  // namespace cairn
