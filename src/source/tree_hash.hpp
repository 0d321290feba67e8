#pragma once

#include <string>

#include "base/files.hpp"

namespace cairn {

/// SHA-256 over the names, contents, executable bits and link texts under `directory`. Its own name, times, owners,
/// empty directories and `.git` do not count. `--source NAME=DIR` is a Source of kind `directory` with this as `tree`.
std::string tree_hash(const fs::path& directory);

}  // namespace cairn
