#pragma once

#include <string>
#include <vector>

#include "stack/partition_fit.hpp"

namespace cairn {

/// What `audit --path` can say of a program because it knows the site: which stacks it loads, and where it runs.
class ProgramReport {
 public:
  ProgramReport(const fs::path& program, const TreeReport& tree, const std::vector<Partition>& partitions,
                const Site& site);

  /// Whole lines. Empty for a file that has nothing to do with the site.
  std::string text() const;
  /// `stacks`, `packages` and `partitions`
  Json json() const;
  /// In the form of a `Finding`'s, and with `partition` where they concern one.
  Json findings() const;

 private:
  ProgramUse use_;
  std::vector<Obstacle> missing_;
  std::vector<PartitionFit> fits_;
};

}  // namespace cairn
