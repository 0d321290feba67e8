#pragma once

#include "build/job.hpp"
#include "build/stage.hpp"
#include "plan/placeholders.hpp"

namespace cairn {

/// What a build system runs, in order. A phase that it lacks is empty.
struct SystemCommands {
  fs::path directory;  ///< Where they run.
  Steps configure;
  Steps build;
  Steps install;
};

/// Where the build files are.
fs::path project_directory(const BuildJob& job, const Stage& stage);

SystemCommands system_commands(const BuildJob& job, const Stage& stage, const Placeholders& placeholders);

}  // namespace cairn
