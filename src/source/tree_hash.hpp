#pragma once

#include <string>

#include "base/files.hpp"

namespace cairn {

/// SHA-256 over the names, contents, executable bits and link texts under `directory`. Its own name, times, owners,
/// empty directories and `.git` do not count. `--source NAME=DIR` is a Source of kind `directory` with this as `tree`.
std::string tree_hash(const fs::path& directory);

/// That of the whole archive without its top directory, which is unpacked under `scratch` for the purpose.
std::string tree_hash_of_archive(const fs::path& archive, const fs::path& scratch);

/// Each `.git` and each empty directory, so that two trees with one hash are the same to a build.
void remove_what_no_tree_hash_covers(const fs::path& directory);

}  // namespace cairn
