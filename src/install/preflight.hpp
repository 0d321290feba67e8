#pragma once

#include "base/events.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

/// Refuses to build versions that cairn has never built to the end.
void refuse_untested(const Nodes& work, const Site& site);

/// Says before anything starts what would stop `work` later: an untrue declaration, a missing tool, a path that build
/// systems cannot take, too little memory or disk.
void check_before_building(const Plan& plan, const Nodes& work, const Prefixes& prefixes, const Site& site,
                           const Report& report);

}  // namespace cairn
