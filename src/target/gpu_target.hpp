#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "target/gpu_processor.hpp"

namespace cairn {

/// A valid AMDGPU target ID: a processor and, where it has them, its sramecc and xnack modes.
class GpuTarget {
 public:
  enum class Mode { any, off, on };

  /// Takes any letter case and product names such as `mi250x`.
  static GpuTarget parse(std::string_view text);
  /// Leaves out the mode of a feature that the processor lacks.
  static GpuTarget of(const GpuProcessor& processor, Mode sramecc = Mode::any, Mode xnack = Mode::any);
  /// From a code object's e_flags and EI_ABIVERSION; nothing if the processor is not in the table.
  static std::optional<GpuTarget> from_elf(std::uint32_t flags, unsigned abi_version);

  const std::string& processor() const { return processor_; }
  /// The processor's row in the table.
  const GpuProcessor& facts() const;
  Mode sramecc() const { return sramecc_; }
  Mode xnack() const { return xnack_; }
  /// The processor alone, which serves every mode.
  GpuTarget bare() const { return of(facts()); }
  /// The canonical form, such as `gfx90a:sramecc+:xnack-`.
  std::string str() const;

  /// The runtime's matching rule: whether code built for this target loads on `device`. A mode that `device` leaves
  /// open may turn out either way, so only code that leaves it open too is sure to load.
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
Strings names_of(const GpuTargets& targets);
std::string format_gpu_targets(const GpuTargets& targets, std::string_view separator = ",");

/// Whether the list is the one word `upstream`, for which each recipe has a list of its own.
bool is_upstream_list(std::string_view list);

/// Drops each feature that is listed both on and off: gfx90a:xnack- and gfx90a:xnack+ become gfx90a.
GpuTargets merge_gpu_modes(const GpuTargets& targets);

/// The GPUs that a program would find, as far as the table knows them: those that the kernel's KFD driver lists under
/// `sysfs`, after the variables by which users choose among them or have them taken for others.
GpuTargets detect_gpus(const fs::path& sysfs, const Environment& environment = {});
/// The processor of each such GPU, known or not.
Strings detect_gpu_processors(const fs::path& sysfs, const Environment& environment = {});
/// With the mode that HSA_XNACK sets, where they have one.
GpuTargets in_xnack_mode(GpuTargets gpus, const Environment& environment);

}  // namespace cairn
