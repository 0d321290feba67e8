#pragma once

#include <string>

#include "base/json.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// The node's name, version and variants, as a spec: `ucx@1.13.1+rocm fabrics=rc,ud`.
std::string spec_text_of(const Node& node);

/// One line a package, indented under the dependent that is nearest to a root.
std::string plan_tree(const Plan& plan);

/// A node as `plan --json` shows it.
Json node_overview(const Node& node);

}  // namespace cairn
