#pragma once

#include "cli/context.hpp"
#include "stack/removal.hpp"
#include "store/housekeeping.hpp"

namespace cairn {

/// What `gc` frees besides packages and stacks, measured before it goes.
struct Sweepings {
  Footprint leftovers;
  Clutter sources;
  Clutter logs;
};

/// Tells what `uninstall` or `gc` has removed, or would remove.
void print_removal(const Removal& removal, bool dry_run, const Context& context, const Sweepings& sweepings = {});

}  // namespace cairn
