#pragma once

#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// One difference between two builds of a package.
struct Cause {
  /// Each may bring about those after it, as a version brings its own patches.
  enum class Kind {
    external,
    version,
    variant,
    amdgpu_target,
    target,
    compiler,
    flags,
    patch,
    args,
    source,
    dependency,
    recipe,
    proofs,
    inherited,  ///< A value that it takes from another package, or from the plan.
  };

  Kind kind = Kind::recipe;
  std::string text;
};

inline Strings enum_names(Cause::Kind) {
  return {"external", "version", "variant", "amdgpu_target", "target", "compiler", "flags",
          "patch",    "args",    "source",  "dependency",    "recipe", "proofs",   "inherited"};
}

/// How the package `name` differs between two plans, in the order of the kinds, apart from the hashes of its
/// dependencies. They are read off the records that are hashed, so nothing that changes a hash can go unreported.
std::vector<Cause> causes_between(const Plan& before, const Plan& after, const std::string& name);

}  // namespace cairn
