#pragma once

#include "base/json.hpp"
#include "plan/plan.hpp"
#include "schedule/job_pool.hpp"
#include "site/site.hpp"

namespace cairn {

/// What building one package takes, for its GPU targets. Zero means unknown.
struct BuildCost {
  double cpu_seconds = 0;
  double serial_seconds = 0;  ///< The part of `cpu_seconds` that one core must do alone.
  JobSizes sizes;
  Bytes stage = 0;
  Bytes installed = 0;

  /// With `slots` cores to itself.
  double wall_seconds(int slots) const;

  /// As many compiles as the cores and the memory allow.
  int jobs_at_once(const Site& site) const;
};

/// The recipe's figures, or better, what an earlier build of this version measured under this root.
BuildCost expected_cost(const Node& node, const Site& site);

/// Keeps a whole build's measurements for the next one.
void remember_cost(const Node& node, const Site& site, BuildCost measured);

/// In the keys and units of a recipe's `[cost]`.
Json cost_to_json(const BuildCost& expected);

}  // namespace cairn
