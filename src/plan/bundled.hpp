#pragma once

#include <optional>
#include <vector>

#include "plan/plan.hpp"
#include "recipe/catalog.hpp"

namespace cairn {

/// The other projects inside a package: those that its recipe lists, and the conda packages that it copies.
std::vector<BundledLibrary> bundled_in(const Plan& plan, const Node& node);

/// What a recipe says today about such a build; nothing if the catalog lacks that version. It may know more than the
/// plan that an older package recorded.
std::optional<Instructions> present_instructions(const Catalog& catalog, const std::string& name,
                                                 const Version& version, const Variants& variants);

/// Adds to the plan of an installed package what the recipes have since learnt to be bundled.
void update_bundled(Plan& plan, const Catalog& catalog);

}  // namespace cairn
