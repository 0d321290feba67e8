#pragma once

#include "recipe/catalog.hpp"
#include "site/host_survey.hpp"

namespace cairn {

/// Whether each compiler is what was declared, and builds a program that runs.
Observations survey_compilers(const Site& site);
/// Where each tool that a recipe runs would come from.
Observations survey_build_tools(const Site& site, const Catalog& catalog);
Observations survey_sandbox(const Site& site, const Catalog& catalog);

}  // namespace cairn
