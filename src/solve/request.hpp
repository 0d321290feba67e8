#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/inventory.hpp"
#include "recipe/instructions.hpp"
#include "recipe/tool.hpp"
#include "spec/spec.hpp"

namespace cairn {

/// What to plan, with all that the solver may know beyond the recipes and the site.
struct Request {
  std::vector<Spec> specs;
  bool untested = false;     ///< Bundles keep their untested members.
  bool fresh = false;        ///< What is installed does not sway any choice.
  bool merge_xnack = false;  ///< Both xnack modes of a processor become the one target that serves either.
  std::map<std::string, Source> checkouts;  ///< By package: a directory in place of its sources.
  Inventory installed;
  /// Whether the host has a build tool. Without it, the host is taken to have them all.
  std::function<bool(const Tool&)> host_has;
};

}  // namespace cairn
