#pragma once

#include <string>
#include <vector>

#include "impact/causes.hpp"
#include "impact/counterparts.hpp"

namespace cairn {

/// A package that is not the same in two plans. It points into them.
struct PackageDifference {
  enum class Kind {
    changed,    ///< It differs in itself.
    dependent,  ///< It differs only in the hashes of its dependencies.
    rules,      ///< It has the same hash, but other rules for stacks or modules.
    added,
    removed,
  };

  Kind kind = Kind::changed;
  const Node* before = nullptr;
  const Node* after = nullptr;
  /// Its own, or for a dependent those of the last of `chain`. Never empty; the first is the first cause.
  std::vector<Cause> causes;
  Strings chain;    ///< For a dependent: the shortest way down to a changed package.
  Strings origins;  ///< Every changed package below it, any one of which would have it rebuilt.

  const Node& node() const { return after ? *after : *before; }
};

inline Strings enum_names(PackageDifference::Kind) { return {"changed", "dependent", "rules", "added", "removed"}; }

struct Difference {
  std::vector<PackageDifference> packages;  ///< By kind, and then with dependencies first.
  size_t unchanged = 0;
  Strings notes;  ///< What differs in the plans as wholes.

  bool empty() const { return packages.empty() && notes.empty(); }
};

Difference difference_between(const Counterparts& pair);

}  // namespace cairn
