#pragma once

#include <string>

#include "base/json.hpp"
#include "plan/deployment.hpp"
#include "site/site.hpp"

namespace cairn {

/// What the builds of a plan take, as far as they have been measured.
struct Estimate {
  size_t builds = 0;
  Strings unmeasured;  ///< The packages that the figures leave out.
  double cpu_seconds = 0;
  double wall_seconds = 0;  ///< With the site's jobs.
  Bytes job_memory = 0;     ///< Of the largest single compile or link.
  Bytes stage = 0;          ///< Of the largest build tree.
  Bytes installed = 0;
  double inodes = 0;
};

Estimate estimate_for(const Plan& plan, const Site& site);
/// For one plan after the other. A package that several have counts once.
Estimate estimate_for(const Deployment& deployment, const Site& site);

/// The packages that installing all of the plans would build, each once.
Nodes builds_in(const Deployment& deployment);

/// Whole lines; empty if there is nothing to build.
std::string estimate_text(const Estimate& estimate, const Site& site);
Json estimate_json(const Estimate& estimate);

}  // namespace cairn
