#pragma once

#include <optional>
#include <string>

#include "stack/module_set.hpp"
#include "store/lease.hpp"

namespace cairn {

/// Held for every change under stacks/, modules/ and partitions/. Where both are needed, the removal lease is taken
/// first.
Lease take_stacks_lease(const Store& store, const Report& report, const std::stop_token& stop = {});

/// The tree of the current stack, which may be damaged; empty if there is none.
fs::path current_link_target(const ModuleTree& tree, const std::string& name);
std::optional<Stack> current_stack_in(const ModuleTree& tree, const std::string& name);

/// A file or directory of the site's own that stands where cairn says which stack of this name is current.
std::optional<fs::path> foreign_pointer(const ModuleTree& tree, const std::string& name);
void refuse_foreign_pointer(const ModuleTree& tree, const std::string& name);

/// Whether somebody has moved on from `stack`, or gone back from it, to the one that is current.
bool was_superseded(const ModuleSet& set, const Stack& stack);
/// A stack that was uninstalled and is published again has no past.
void forget_earlier_copy(const ModuleSet& set, const Stack& stack, const Lease& stacks);

/// The latest of the modules that were current before `stack`; null if none is left.
const Module* predecessor_of(const ModuleSet& set, const Stack& stack);

/// Makes `module` current and notes it in its name's history.
void point_at(ModuleSet& set, Module module, const Lease& stacks);
/// Makes `module` current and leaves the history alone, so that each rollback goes one step further.
void point_back_at(ModuleSet& set, Module module, const Lease& stacks);
/// Brings the module files and the link into line with the set.
void show(const ModuleSet& set, const Lease& stacks);

}  // namespace cairn
