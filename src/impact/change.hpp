#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "recipe/recipe.hpp"

namespace cairn {

/// A difference that a user wants to know the effect of.
struct Change {
  PackageSpec spec;  ///< Without a name, it is for every package that has its variants or installs device code.
  bool removal = false;

  /// Specs such as `ucc~rocm`, `ucx@1.9` and `amdgpu_target=gfx942`, or `!NAME` for a package that goes.
  static std::vector<Change> parse(const std::string& text);

  std::string str() const { return removal ? "!" + spec.name : spec.str(); }
  bool concerns(const Plan& plan, const Node& node) const;
  /// Sets the node's version and variants. One that the recipe does not offer is an error.
  void apply(const Recipe& recipe, Node& node) const;
};

}  // namespace cairn
