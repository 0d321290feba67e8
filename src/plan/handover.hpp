#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "plan/plan.hpp"
#include "recipe/catalog.hpp"

namespace cairn {

/// One module of an installed stack, for another tool to build on.
struct Handover {
  std::string module;
  fs::path tree;
  Nodes members;  ///< Ends with the package that the module is for.
};

/// The `packages:` section of Spack's configuration, with an external for each package that applications depend on.
Json spack_packages(const Plan& plan, const std::vector<Handover>& modules, const Prefixes& prefixes,
                    const Catalog& catalog);
std::string spack_yaml(const Json& packages);

/// EasyBuild's metadata for external modules: by module, the `name` and `version` lists and the `prefix`.
Json easybuild_metadata(const std::vector<Handover>& modules, const Catalog& catalog);
std::string easybuild_ini(const Json& metadata);

}  // namespace cairn
