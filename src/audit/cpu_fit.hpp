#pragma once

#include <vector>

#include "base/files.hpp"
#include "target/cpu_target.hpp"

namespace cairn {

/// The CPU targets that a program or library says it was compiled for: its family, and each `-march` that its compiler
/// recorded. GCC records them with `-g` or `-frecord-gcc-switches`. Empty for a file that is not ELF, or is damaged.
std::vector<const CpuTarget*> recorded_cpu_targets(const fs::path& file);

}  // namespace cairn
