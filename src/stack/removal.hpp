#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "stack/stack.hpp"
#include "store/lease.hpp"

namespace cairn {

struct Removal {
  std::vector<Stack> stacks;
  std::vector<Installation> packages;
  Paths leftovers;  ///< Of crashes.

  bool empty() const { return stacks.empty() && packages.empty() && leftovers.empty(); }
  /// Without the leftovers.
  Footprint footprint() const;
};

/// Decides what may go from a root, and removes it. While a Remover exists, no install starts and no stack changes.
class Remover {
 public:
  Remover(const Store& store, const Report& report);

  /// Adds the stacks of the chosen packages.
  Removal with_their_stacks(Removal removal) const;
  /// Adds every package and stack that needs a chosen one.
  Removal with_dependents(Removal removal) const;
  /// Throws if anything that would stay, or an install that runs, needs something chosen.
  void check_unneeded(const Removal& removal) const;

  /// The packages that no stack and no running install uses, and what crashes have left.
  Removal garbage() const;

  /// The build trees in `stages` that no running install uses.
  Paths idle_stages(const fs::path& stages) const;

  /// Dependents go first, so all that is listed stays whole wherever this is cut short.
  void remove(Removal removal) const;
  /// Finishes a switch or a publication that was cut short, and clears lapsed leases.
  void mend() const;

 private:
  Removal dependents_of(const Removal& removal) const;
  Paths leftovers(const std::set<std::string>& used) const;
  void remove_stack(const Stack& stack) const;

  const Store& store_;
  Report report_;
  Lease removal_lease_;
  Lease stacks_lease_;
  std::map<std::string, Holder> pinned_;
  std::vector<Stack> stacks_;
  Paths damaged_stacks_;
  std::vector<Installation> packages_;  ///< Those of the root itself.
};

}  // namespace cairn
