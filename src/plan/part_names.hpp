#pragma once

#include <string>

#include "plan/deployment.hpp"

namespace cairn {

/// The name that a root's module asks for: `rocm/6.4.3` or `rocm/6.4.3-SUFFIX`.
std::string wanted_module(const DeploymentPart& part, const std::string& root);

/// Tells a plan from the others of its deployment: by its partition, and by its modules where that is not enough.
std::string title_of(const DeploymentPart& part, const Deployment& deployment);

}  // namespace cairn
