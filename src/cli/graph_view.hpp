#pragma once

#include <string>

#include "base/json.hpp"
#include "impact/impact.hpp"
#include "plan/chains.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

Json chain_json(const Chain& chain);

/// All that a picture of the plan shows. `impact` is empty without a change.
Json graph_data(const Plan& plan, const Impact& impact, const Site& site);

/// For Graphviz.
std::string graph_dot(const Json& data);
/// One page that loads nothing.
std::string graph_html(const Json& data);

}  // namespace cairn
