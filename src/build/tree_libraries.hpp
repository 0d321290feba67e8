#pragma once

#include "build/tree_layout.hpp"
#include "spec/version.hpp"

namespace cairn {

/// `$ORIGIN` means the tree for a copied file and for a library opened through a link. This links in each library that
/// such a file finds from its own prefix and would miss from the tree. For a library in `lib/` it does so even where
/// a later run path would serve, since every directory tried in vain costs each rank of a job a request to the server.
void complete_libraries(TreeLayout& layout, const fs::path& tree);

/// Before each directory of a run path, glibc tries subdirectories for the CPU's level. This makes the first one that
/// it tries under `lib/` lead back to `lib/`, so that the first probe for each library succeeds.
void answer_cpu_probes(TreeLayout& layout, const std::string& cpu_family, const Version& glibc);

}  // namespace cairn
