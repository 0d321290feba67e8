#pragma once

#include <set>
#include <string>
#include <vector>

#include "audit/build_logs.hpp"
#include "impact/impact.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// The flags that had no effect on an installed package, and what its build looked for in vain although no flag turned
/// it off. A configure script misses hundreds of things on any system, so a header or library counts only if its name
/// has one of `topics`: the names of packages and features, in lower case.
std::vector<DeadFeature> dead_features_of(const Node& node, const BuildLogs& logs, const std::set<std::string>& topics);

}  // namespace cairn
