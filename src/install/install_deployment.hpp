#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "install/install.hpp"

namespace cairn {

/// A plan, with all the partitions that have arrived at it.
struct DistinctPlan {
  Plan plan;
  std::vector<Publication> publications;
};

std::vector<DistinctPlan> distinct_plans(const Deployment& deployment, const Site& site);

using MakeExecutor = std::function<std::unique_ptr<Executor>(const DistinctPlan&)>;

enum class Overlap {
  none,  ///< One plan at a time, since each takes the whole machine.
  all,   ///< For a queue, which itself keeps two plans from building the same package.
};

/// Installs each plan as `install` does. After a failure, the plans that have not started yet start only with
/// `keep_going`.
InstallResult install_deployment(const Deployment& deployment, const InstallOptions& options,
                                 const MakeExecutor& make_executor, Overlap overlap);

}  // namespace cairn
