#pragma once

#include <optional>
#include <string>

#include "stack/stack.hpp"
#include "store/lease.hpp"

namespace cairn {

/// Held for every change under stacks/ and modules/. Where both are needed, the removal lease is taken first.
Lease take_stacks_lease(const Store& store, const Report& report, const std::stop_token& stop = {});

std::optional<Stack> current_stack_in(const fs::path& root, const std::string& name);

/// A file or directory of the site's own that stands where cairn says which stack of this name is current.
std::optional<fs::path> foreign_pointer(const fs::path& root, const std::string& name);
void refuse_foreign_pointer(const fs::path& root, const std::string& name);

/// Whether somebody has moved on from `stack`, or gone back from it, to the one that is current.
bool was_superseded(const Stack& stack);
/// A stack that was uninstalled and is made again has no past.
void forget_earlier_copy(const Stack& stack, const Lease& stacks);

/// The latest of the stacks that were current before `stack`, if one is left.
std::optional<Stack> predecessor_of(const Stack& stack);

/// Makes `stack` current and notes it in its name's history.
void point_at(const Stack& stack, const Lease& stacks);
/// Makes `stack` current and leaves the history alone, so that each rollback goes one step further.
void point_back_at(const Stack& stack, const Lease& stacks);
/// For a name whose last stack is about to go.
void point_nowhere(const fs::path& root, const std::string& name, const Lease& stacks);

}  // namespace cairn
