#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace cairn {

/// The entries of DT_RUNPATH, or else of DT_RPATH. Empty for a file that has neither or is not ELF.
Strings read_run_path(const fs::path& file);

/// Replaces the entries without moving a byte, even in a read-only file. Returns false, and changes nothing, if they
/// need more room than the present ones have.
[[nodiscard]] bool write_run_path(const fs::path& file, const Strings& entries);

/// Rewrites, in every ELF file under `prefix`, the entries that lie in `store` to start from $ORIGIN. The package's own
/// directories come first, so that a library opened through a stack's link finds the rest in the stack's one lib/.
/// Other packages are reached through the store's parent, which also works from ROOT/stacks/NAME. Repeats, and
/// directories of the store that do not exist, are dropped. Returns the files in which some entry had to stay absolute.
Paths make_run_paths_relative(const fs::path& prefix, const fs::path& store);

}  // namespace cairn
