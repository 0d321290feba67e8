#pragma once

#include <vector>

#include "base/files.hpp"
#include "impact/change.hpp"
#include "impact/impact.hpp"
#include "site/site.hpp"

// The two ways to find an impact: from a plan, and from files alone.

namespace cairn {

/// An item for each package that changes, each dependent of one, and each root, dependencies first. Whatever is
/// installed is measured; the rest is inferred from the recipes. Builds and runs nothing.
Impact plan_impact(const Plan& plan, const std::vector<Change>& changes, const Site& site);

/// An item for each program and library under `top`, were the libraries with these sonames missing: it breaks if it
/// would no longer load, and loses a feature if it loads the likely host of a plug-in that breaks. Runs nothing.
Impact tree_impact(const fs::path& top, const Strings& sonames);

}  // namespace cairn
