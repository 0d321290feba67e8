#pragma once

#include "base/files.hpp"
#include "base/process.hpp"

namespace cairn {

/// Where the loader of the system under `root` looks last: what its ld.so.conf names, then the built-in directories
/// of Debian's and Red Hat's layouts. Only those that exist, without links and without repeats.
Paths system_library_directories(const fs::path& root = "/");

/// The absolute entries of LD_LIBRARY_PATH.
Paths library_path_in(const Environment& environment);

}  // namespace cairn
