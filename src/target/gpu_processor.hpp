#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cairn {

/// A row of data/gpu-processors.tsv.
struct GpuProcessor {
  std::string name;
  unsigned mach = 0;  ///< The low byte of an ELF header's e_flags.
  bool has_xnack = false;
  bool has_sramecc = false;
  int first_llvm = 0;   ///< The first upstream LLVM release that compiles for it.
  int last_llvm = 0;    ///< Zero while the newest one does.
  std::string generic;  ///< The generic target whose code it runs; empty for none.
  Strings products;     ///< Other names for it, in lower case.

  bool is_generic() const { return name.ends_with("-generic"); }
  bool is_known_to(int llvm) const { return llvm >= first_llvm && (last_llvm == 0 || llvm <= last_llvm); }
  /// The processors that run a generic target's code.
  Strings members() const;
};

const std::vector<GpuProcessor>& gpu_processors();
/// By name or product, in any letter case; null if there is none.
const GpuProcessor* find_gpu_processor(std::string_view name);

}  // namespace cairn
