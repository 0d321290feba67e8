#pragma once

#include "stack/stack.hpp"
#include "store/store.hpp"

namespace cairn {

/// The words of a command line as exactly one spec.
Spec one_spec_from(const Strings& words);

/// The installed package that `spec` means. Of several, the one that current stacks use wins; failing that, the error
/// lists them. `recorded_plan(result.prefix)` gives its plan.
Installation pick_package(const Store& store, const Spec& spec);

/// Likewise for stacks.
Stack pick_stack(const Store& store, const Spec& spec);

/// One line, a spec that tells it from its namesakes.
std::string describe(const Installation& installation);
std::string describe(const Stack& stack);

}  // namespace cairn
