#pragma once

#include "store/access.hpp"

namespace cairn {

/// Refuses a root that a later release has laid out.
void check_root_format(const fs::path& root);

/// `ROOT/store`, or the longer sibling that it links to. A root that has no store yet gets one whose path is `padding`
/// characters long, so that paths compiled into its packages can be rewritten for any root up to that length.
fs::path store_directory_of(const fs::path& root, int padding = 0);

/// Creates what is missing of a root. Refuses one that cannot be written, or that no search path could name.
void prepare_root(const fs::path& root, const fs::path& store, const Access& access);

/// Frees the few blocks and inodes that a root sets aside, without which nothing could be removed from a full one.
void release_reserve(const fs::path& root);

}  // namespace cairn
