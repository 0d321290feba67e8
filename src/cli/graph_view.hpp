#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "impact/impact.hpp"
#include "plan/chains.hpp"
#include "plan/deployment.hpp"
#include "site/site.hpp"

namespace cairn {

Json chain_json(const Chain& chain);

/// All that a picture shows: of the one plan, or under `plans` of each. Each has an impact, empty without a change.
Json graph_data(const Deployment& deployment, const std::vector<Impact>& impacts, const Site& site);

/// For Graphviz.
std::string graph_dot(const Json& data);
/// One page that loads nothing.
std::string graph_html(const Json& data);

}  // namespace cairn
