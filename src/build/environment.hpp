#pragma once

#include "build/job.hpp"
#include "build/stage.hpp"
#include "plan/placeholders.hpp"

namespace cairn {

/// All that a build's commands get. Nothing comes from the caller's environment, whatever modules are loaded.
Environment build_environment(const BuildJob& job, const Stage& stage, const Placeholders& placeholders);

/// Where the package's programs and libraries look for libraries, its own directory first.
Paths run_path_of(const BuildJob& job);

/// What the site declares for the package's compiler and for the externals that its build sees.
Environment declared_environment(const BuildJob& job);

}  // namespace cairn
