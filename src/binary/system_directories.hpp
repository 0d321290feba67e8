#pragma once

#include "base/files.hpp"

namespace cairn {

/// Where the loader of the system under `root` looks last: what its ld.so.conf names, then the built-in directories
/// of Debian's and Red Hat's layouts. Only those that exist, without links and without repeats.
Paths system_library_directories(const fs::path& root = "/");

}  // namespace cairn
