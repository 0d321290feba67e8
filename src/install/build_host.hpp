#pragma once

#include "build/sandbox.hpp"
#include "install/install.hpp"
#include "schedule/job_pool.hpp"
#include "schedule/trace.hpp"

namespace cairn {

/// What the packages that are built on this machine share.
struct BuildHost {
  const InstallRun& run;
  const Prefixes prefixes = run.store.prefixes(run.plan);
  const Sandbox sandbox{run.site};
  JobPool pool{run.site.jobs, run.site.memory};
  Trace trace;
  std::stop_source stop;  ///< Requested by an interruption, and by a failure unless the run keeps going.
};

/// Thrown through a package's work once it has been asked to stop.
struct Stopped {};

}  // namespace cairn
