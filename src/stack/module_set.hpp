#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stack/module_tree.hpp"
#include "stack/stack.hpp"
#include "store/lease.hpp"

namespace cairn {

/// Tells apart the commands that promote stacks, and puts them in order. Zero stands for none.
using RolloutId = std::int64_t;

/// A stack, as one module tree offers it.
struct Module {
  Stack stack;
  std::string suffix;
  bool staged = false;      ///< It can be loaded, but `module avail` does not show it.
  RolloutId rollout = 0;    ///< The last one that gave it its name or made it current.
  std::string deprecation;  ///< Shown on loading.

  /// `rocm/6.4.3` or `rocm/6.4.3-SUFFIX`. Other builds may want the same.
  std::string wanted_name() const;
};

/// The modules of one package in one tree, as recorded in `stacks/.NAME.modules.json`. Of those that want the same
/// name, the first gets it, and the current one always comes first.
class ModuleSet {
 public:
  ModuleSet(const ModuleTree& tree, const std::string& name) : ModuleSet(tree, name, stacks_in(tree.root, name)) {}
  /// `stacks` are the root's of that name, for a caller that has read them already.
  ModuleSet(ModuleTree tree, std::string name, const std::vector<Stack>& stacks);

  const ModuleTree& tree() const { return tree_; }
  const std::string& name() const { return name_; }
  const std::vector<Module>& modules() const { return modules_; }

  /// What `module load NAME` gives; null if there is no default.
  const Module* current() const { return has_current_ ? &modules_.front() : nullptr; }
  bool is_current(const Stack& stack) const { return has_current_ && current()->stack.hash == stack.hash; }
  /// Its first module; null if the tree does not offer it.
  const Module* find(const Stack& stack) const;
  const Module* find(const Stack& stack, const std::string& suffix) const;
  bool holds_name(const Module& module) const;

  // These change nothing on disk. Each invalidates the pointers to modules.

  /// Adds the module last, or replaces the one of the same stack and suffix.
  void put(Module module);
  /// Likewise, but so that it gets its name.
  void put_first(Module module, bool as_current);
  void remove(const Stack& stack);

  /// Writes the record, unless it is up to date.
  void save(const Lease& stacks) const;

 private:
  fs::path record_file() const;
  void add_unrecorded(std::vector<Stack> stacks, const std::string& current);

  ModuleTree tree_;
  std::string name_;
  std::vector<Module> modules_;
  bool has_current_ = false;
};

/// The sets of a root that offer the stack: one for each tree.
std::vector<ModuleSet> sets_offering(const Stack& stack);

}  // namespace cairn
