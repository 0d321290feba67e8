#pragma once

#include <string>
#include <vector>

#include "stack/module_set.hpp"

namespace cairn {

/// One command's promotions, which `roll_back` undoes together.
RolloutId new_rollout();

enum class Standing {
  staged,      ///< Users get nothing new.
  dependency,  ///< It gets its name and the default only if nothing else has them.
  installed,   ///< It takes them, unless it has had them before and lost them.
  chosen,      ///< It takes them in any case.
};

/// How a stack is to stand in a module tree.
struct Promotion {
  Standing standing = Standing::installed;
  RolloutId rollout = 0;
  std::string suffix;
  bool takes_default = true;
};

/// A suffix marks a build for special uses, so it takes the default only from a build with the same suffix.
Promotion promotion_in(const ModuleSet& set, const Publication& publication, Standing standing, RolloutId rollout);

/// Publishes the stack of `node`, and those that it loads, in the publication's tree. Only what is missing is made.
/// All that `node` needs is installed and pinned.
Stack publish_stack(const Store& store, const Plan& plan, const Node& node, const Publication& publication,
                    Standing standing, RolloutId rollout, const Report& report, const std::stop_token& stop = {});

/// For a stack that the set has with the promotion's suffix. The stacks that it loads stop being staged too.
void promote(ModuleSet& set, const Stack& stack, const Promotion& promotion, const Lease& stacks);

struct Rollback {
  ModuleTree tree;
  Module module;  ///< The one that has its name or the default again.
};

/// Undoes the latest rollout that still has an effect on these sets. With `defaults_only`, names that are not the
/// default stay. Empty if there is nothing to return to.
std::vector<Rollback> roll_back(std::vector<ModuleSet>& sets, bool defaults_only, const Lease& stacks);

/// An empty message ends the deprecation.
void deprecate(ModuleSet& set, const Stack& stack, const std::string& message, const Lease& stacks);

}  // namespace cairn
