#pragma once

#include "build/tree_layout.hpp"
#include "plan/placeholders.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// Packages to lay out as one tree, each by its `[stack]` rules.
struct Merge {
  const Plan& plan;
  const Prefixes& prefixes;
  Nodes members;     ///< In the plan's order. The last is the one that the tree is for; the others are dependencies.
  fs::path tree;     ///< Where the tree will stand, and so `{stack}`.
  Paths companions;  ///< Other merged trees, whose shared libraries get a link where the members have none.
};

TreeLayout lay_out(const Merge& merge);

/// Fills the prefix of a `system = "merge"` package. A `.cairn` directory that is already there stays.
void merge_into_prefix(const Plan& plan, const Node& node, const Prefixes& prefixes);

/// What a member's `[stack]`, `[module]` and `[[checks]]` may name.
Placeholders stack_placeholders(const Plan& plan, const Node& node, const Prefixes& prefixes, const fs::path& tree);

}  // namespace cairn
