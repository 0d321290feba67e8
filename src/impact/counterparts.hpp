#pragma once

#include <vector>

#include "plan/deployment.hpp"

namespace cairn {

/// A plan of an old deployment, and the one that takes its place. Either is null if there is none.
struct Counterparts {
  const DeploymentPart* before = nullptr;
  const DeploymentPart* after = nullptr;
};

/// Pairs the plans that are most alike, within each partition. A plan without a partition comes before those of any
/// new one. The order is that of `after`, followed by what has no successor.
std::vector<Counterparts> counterparts_in(const Deployment& before, const Deployment& after);

}  // namespace cairn
