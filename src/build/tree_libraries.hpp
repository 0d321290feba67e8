#pragma once

#include "build/merge.hpp"
#include "build/tree_layout.hpp"

namespace cairn {

/// `$ORIGIN` means the tree for a copied file and for a library opened through a link. This links in each library that
/// such a file finds from its own prefix and would miss from the tree. For a library in `lib/` it does so even where
/// a later run path would serve, since every directory tried in vain costs each rank of a job a request to the server.
void complete_libraries(TreeLayout& layout, const fs::path& tree);

/// Run through a link, a program tries the prefix of each of its dependencies in turn, for every library. A copy in the
/// tree finds them all in the tree's `lib/`.
void copy_programs_with_long_run_paths(TreeLayout& layout, const Merge& merge);

}  // namespace cairn
