#pragma once

#include <string>

#include "base/numbers.hpp"

namespace vgpu {

/// What differs between the GPUs that can be modelled. All of it follows from the target ID.
struct Processor {
  /// `target` is canonical, such as `gfx90a:sramecc-:xnack+`.
  explicit Processor(const std::string& target);

  std::string name;
  u32 major = 0;
  u32 minor = 0;
  u32 stepping = 0;
  bool sramecc = false;
  bool xnack = false;  ///< Until the runtime sets the mode.

  /// As the driver reports it: 90010 for gfx90a.
  u32 version() const { return major * 10000 + minor * 100 + stepping; }
  bool is_rdna() const { return major >= 10; }
  bool is_cdna3_or_later() const { return major == 9 && minor >= 4; }
  bool has_xnack() const { return major < 10 || version() / 100 == 1001; }
  bool packs_work_item_ids() const { return name == "gfx90a" || is_cdna3_or_later() || major >= 11; }
  /// The hardware finds a wave's scratch memory, where kernels for older GPUs add it up themselves.
  bool has_architected_scratch() const { return is_cdna3_or_later() || major >= 11; }
  u32 lds_bytes() const { return (name == "gfx950" ? 160 : 64) * 1024; }
};

/// Few, because libraries size their grids and the runtime its scratch memory by this.
constexpr u32 compute_units = 8;
constexpr u32 waves_per_compute_unit = 32;

/// Flat addresses reach the LDS and a lane's private memory through these windows of 4 GiB.
constexpr u64 lds_aperture = u64{1} << 48;
constexpr u64 private_aperture = u64{2} << 48;
constexpr u64 address_limit = u64{1} << 47;

constexpr u64 clock_hertz = 100'000'000;
u64 host_nanoseconds();
/// Timestamps, `s_memrealtime` and the driver's counters must all agree.
inline u64 device_clock() { return host_nanoseconds() / (1'000'000'000 / clock_hertz); }

}  // namespace vgpu
