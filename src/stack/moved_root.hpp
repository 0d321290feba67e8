#pragma once

#include "stack/stack.hpp"

// Links and run paths within a root are relative, so much of a root survives being copied or renamed. Module files
// and the paths that packages hold as text do not.

namespace cairn {

/// For a stack that has just been read: notices that its root is not the one that its settings name, and rewrites them.
void follow_move(Stack& stack);

/// Refuses a stack whose files would run those of the root that it was copied from.
void refuse_if_tied_to_original(const Store& store, const Stack& stack);

/// Rewrites the records and modules of the root's stacks that have moved whole. Refuses `plan` if it uses a package
/// that still names the former root.
void settle_moved_root(const Store& store, const Plan& plan, const Report& report, const std::stop_token& stop);

}  // namespace cairn
