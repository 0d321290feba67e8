#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace cairn {

/// The choices that an installed package was built with.
struct InstalledPackage {
  std::string name;
  Version version;
  std::string hash;
  Variants variants;
  std::string compiler;  ///< `gcc@12.2.0`
  std::string target;
  std::map<std::string, std::string> flags;
  GpuTargets gpu_targets;
  std::map<std::string, std::string> dependencies;  ///< The hash of each direct dependency, by name.
};

InstalledPackage summary_of(const Plan& plan, const Node& node);

/// What is installed. The solver asks only about packages that a request can reach, so a large store costs little.
/// An empty function stands for an empty store.
struct Inventory {
  std::function<std::vector<InstalledPackage>(const std::string& name)> named;
  /// The packages whose hash starts with `prefix`.
  std::function<std::vector<InstalledPackage>(const std::string& prefix)> hashed;
};

}  // namespace cairn
