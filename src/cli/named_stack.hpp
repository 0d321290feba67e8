#pragma once

#include <string>

#include "plan/deployment.hpp"
#include "store/store.hpp"

namespace cairn {

/// The plan of the installed stack that a spec, a module's name or a directory means, with how it is published.
/// `partition` may be empty.
DeploymentPart named_stack(const std::string& name, const Store& store, const std::string& partition);

/// One for each of `partitions` that offers such a stack. If none does, the one that the whole root has.
Deployment named_stacks(const std::string& name, const Store& store, const Strings& partitions);

}  // namespace cairn
