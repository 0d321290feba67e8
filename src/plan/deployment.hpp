#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "target/cpu_target.hpp"

namespace cairn {

/// A kind of node, which has modules of its own. One without a name stands for the root's own modules.
struct Partition {
  std::string name;
  Spec spec;  ///< Names no package: `target=zen3 amdgpu_target=gfx90a`

  /// Refuses a name that is unfit for a directory, and targets that depend on the host or leave a choice.
  static Partition parse(const std::string& name, std::string_view spec, const Place& place);

  /// Null if the spec leaves it open.
  const CpuTarget* cpu() const;
  GpuTargets gpus() const;
};

/// Where, and under which names, the stacks of a plan are published.
struct Publication {
  Partition partition;
  StringMap suffixes;    ///< By root: what follows the version in its module's name.
  Strings alternatives;  ///< The roots that leave the default to another build of their package.

  std::string suffix_of(const std::string& root) const;
  bool is_plain() const { return partition.name.empty() && suffixes.empty() && alternatives.empty(); }
};

/// Without the hyphen that may lead it. Refuses what a module system would misread.
std::string checked_suffix(std::string_view text);

struct DeploymentPart {
  Plan plan;
  Publication publication;
};

/// All that a stack file asks for. A plan has each package once, so there is one for each partition, and more where
/// a partition has several builds of a package.
using Deployment = std::vector<DeploymentPart>;

/// One plan, published in the root's own modules under the usual names.
inline bool is_plain(const Deployment& deployment) {
  return deployment.size() == 1 && deployment.front().publication.is_plain();
}

/// For whoever can take only one. The error says how to choose.
Plan only_plan_of(Deployment deployment);

/// In order, and each once. The root's own modules are not among them.
Strings partition_names(const Deployment& deployment);

/// For a partition that is not among `known`.
Error unknown_partition(const std::string& name, const Strings& known, const std::string& where);

}  // namespace cairn
