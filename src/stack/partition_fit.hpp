#pragma once

#include <string>
#include <vector>

#include "audit/tree_audit.hpp"
#include "plan/deployment.hpp"
#include "stack/program_use.hpp"

namespace cairn {

/// Whether a program and all that it loads have code for a partition's nodes.
struct PartitionFit {
  Partition partition;
  std::vector<Obstacle> obstacles;
  std::string fix;  ///< What to rebuild, and how. Empty without obstacles.
};

/// `report` is that of `program`, which may also be a directory.
PartitionFit fit_to(const Partition& partition, const fs::path& program, const TreeReport& report,
                    const ProgramUse& use, const Store& store);

}  // namespace cairn
