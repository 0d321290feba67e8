#include "plan/inventory.hpp"

namespace cairn {

InstalledPackage summary_of(const Plan& plan, const Node& node) {
  InstalledPackage package{node.name,           node.version, node.hash,  node.variants,
                           node.compiler.str(), node.target,  node.flags, node.gpu_targets};
  for (const Edge& edge : node.edges) package.dependencies[edge.name] = plan.at(edge.name).hash;
  return package;
}

}  // namespace cairn
