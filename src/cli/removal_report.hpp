#pragma once

#include "cli/context.hpp"
#include "stack/removal.hpp"

namespace cairn {

/// Tells what `uninstall` or `gc` has removed, or would remove.
void print_removal(const Removal& removal, bool dry_run, const Context& context);

}  // namespace cairn
