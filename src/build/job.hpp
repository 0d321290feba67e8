#pragma once

#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

/// One package of a plan, and where it and its dependencies live.
struct BuildJob {
  const Plan& plan;
  const Node& node;
  const Prefixes& prefixes;
  const Site& site;

  const fs::path& prefix() const { return prefixes.at(node.name); }
  const Build& recipe() const { return node.instructions.build; }
};

}  // namespace cairn
