#pragma once

#include <variant>

#include "plan/plan.hpp"
#include "site/site.hpp"
#include "solve/conflict.hpp"
#include "solve/request.hpp"

namespace cairn {

class Catalog;

/// Makes every choice and gives every node its hash. The action of a node is `external` or `build`: whether it is
/// already installed is the store's to say. An unknown package, variant or target is an Error, not a Conflict.
std::variant<Plan, Conflict> solve(const Request& request, const Catalog& catalog, const Site& site);

}  // namespace cairn
