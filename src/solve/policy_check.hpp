#pragma once

#include "plan/plan.hpp"
#include "recipe/catalog.hpp"
#include "site/site.hpp"

namespace cairn {

/// A package's name in the site's configuration that is neither a recipe, a virtual package nor a dependency.
struct UnknownName {
  std::string name;
  Place place;
};

/// Spack's files speak of thousands of packages that cairn lacks, so only cairn's own configuration is searched.
std::vector<UnknownName> unknown_names_in(const Site& site, const Catalog& catalog);

/// Refuses a plan that holds what an unknown name is a misspelling of, since the site's rule for it would be off.
void refuse_misspelt_names(const Plan& plan, const Site& site, const Catalog& catalog);

/// Throws the first entry of the site's files that the plan needs and that cairn cannot honour.
void refuse_unhonoured_entries(const Plan& plan, const Site& site);

}  // namespace cairn
