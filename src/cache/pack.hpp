#pragma once

#include "base/files.hpp"

namespace cairn {

/// Writes the package at `prefix` to `archive` as a zstd tar file, and syncs it. Owners and the site's modes stay
/// behind, since whoever unpacks it has their own.
void pack_package(const fs::path& prefix, const fs::path& archive, int threads);

}  // namespace cairn
