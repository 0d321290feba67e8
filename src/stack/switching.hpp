#pragma once

#include <string>
#include <utility>
#include <vector>

#include "stack/module_tree.hpp"
#include "stack/stack.hpp"

// What `switch` does. Each function is one rollout, under the stacks lease.

namespace cairn {

/// A stack that has got its name in a module tree, and as a rule the default too.
struct Switched {
  ModuleTree tree;
  Stack stack;
  std::string suffix;
};

/// For stacks that their trees offer already. Fills in their suffixes.
std::vector<Switched> make_current(const Store& store, std::vector<Switched> matches, const Report& report);

/// Publishes an upstream's stack again in the root, which cannot change the upstream's default, and makes it current.
Switched adopt(const Store& store, const Stack& stack, const std::string& partition, const Report& report);

/// Promotes the stacks of all the plans. If one is not installed, it throws and changes nothing.
std::vector<Switched> switch_to(const Store& store, const Deployment& deployment, const Report& report);

using TreeAndName = std::pair<ModuleTree, std::string>;

/// As `roll_back`, but it throws if there is nothing to return to.
std::vector<Switched> switch_back(const Store& store, const std::vector<TreeAndName>& wanted, bool defaults_only,
                                  const Report& report);

}  // namespace cairn
