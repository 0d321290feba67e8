#pragma once

#include <string>

#include "base/hash.hpp"

namespace cairn {

/// The `tree_hash` of the whole archive without its top directory, which is unpacked under `scratch` for the purpose.
std::string tree_hash_of_archive(const fs::path& archive, const fs::path& scratch);

/// Each `.git` and each empty directory, so that two trees with one hash are the same to a build.
void remove_what_no_tree_hash_covers(const fs::path& directory);

}  // namespace cairn
