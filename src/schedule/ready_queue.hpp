#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "plan/plan.hpp"

namespace cairn {

/// The packages that must be built or restored before the roots can be used, in the plan's order. What only served to
/// build an installed or cached package is not among them. `only` narrows them to those names, as `--only` does.
Nodes pending_nodes(const Plan& plan, const Strings& only = {});

/// What has to be installed before the node can be built or restored.
std::set<const Node*> prerequisites_of(const Plan& plan, const Node& node);

/// Knows which of some packages can start. It starts nothing itself.
class ReadyQueue {
 public:
  /// `seconds` estimates how long a package takes with the machine to itself.
  ReadyQueue(const Plan& plan, Nodes work, const std::function<double(const Node&)>& seconds);

  /// Those whose dependencies are all finished and that were not handed out before; if there are more than `most`,
  /// those with the longest way ahead.
  Nodes take_ready(size_t most = size_t(-1));
  void finish(const Node& node);

  /// The longest way from the start of this package to the end of all work.
  double remaining_path(const Node& node) const { return entries_.at(node.name).remaining_path; }
  /// Never handed out, because a dependency did not finish.
  Nodes blocked() const;

 private:
  struct Entry {
    Nodes dependents;
    int waits_for = 0;
    double remaining_path = 0;
  };

  Nodes work_;
  Nodes ready_;
  std::map<std::string, Entry> entries_;
};

}  // namespace cairn
