#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/deployment.hpp"
#include "store/store.hpp"

namespace cairn {

/// Where users find stacks: the root's own modules, or a partition's. The stacks themselves are shared by all trees.
struct ModuleTree {
  fs::path root;
  std::string partition;  ///< Empty for the root's own.

  /// `ROOT` or `ROOT/partitions/NAME`
  fs::path top() const;
  /// Holds `lua/` and `tcl/`.
  fs::path modules() const { return top() / "modules"; }
  /// Holds the link to each current stack, and the records of what is published here.
  fs::path stacks() const { return top() / "stacks"; }
  /// ` in PARTITION`, or nothing, for the end of a message.
  std::string where() const { return partition.empty() ? "" : " in " + partition; }
};

/// The root's own, then those of its partitions.
std::vector<ModuleTree> module_trees_of(const fs::path& root);
/// Those of the root and its upstreams that belong to `partition`, which has to exist; all of them if it is empty.
std::vector<ModuleTree> module_trees_of(const Store& store, const std::string& partition);

/// Of the root and its upstreams, as the last install for each described it.
std::vector<Partition> partitions_of(const Store& store);
Partition partition_named(const Store& store, const std::string& name);

/// Creates a partition's tree if need be, and records its spec.
ModuleTree open_module_tree(const Store& store, const Partition& partition);

}  // namespace cairn
