#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace cairn {

/// A way down from a root, edge by edge.
struct Chain {
  std::string root;
  std::vector<Edge> edges;

  /// Whether the root needs the chain's end to run, and not only to be built.
  bool lasts() const;
};

struct Chains {
  std::vector<Chain> shortest;
  double count = 0;  ///< Of all chains. It can grow exponentially with the plan.
};

/// The ways from the plan's roots to a package, or to the provider of a virtual one: at most `most`, shortest first.
Chains chains_to(const Plan& plan, const std::string& name, size_t most);

}  // namespace cairn
