#pragma once

#include <string>
#include <vector>

#include "site/site.hpp"
#include "target/cpu_target.hpp"

namespace cairn {

/// Empty if the site says nothing of the package.
const PackagePolicy& policy_of(const Site& site, std::string_view name);

/// What the site requires of the package, and then what it prefers.
std::vector<const Spec*> preferences_for(const Site& site, const std::string& name);

/// What a root gets if the request does not say.
struct SiteDefaults {
  std::vector<const Compiler*> compilers;  ///< All of them, best first.
  const CpuTarget* target = nullptr;
  const Spec* compiler_preference = nullptr;  ///< Null if the site leaves it open.
  const Spec* target_preference = nullptr;    ///< Likewise.
};

SiteDefaults defaults_of(const Site& site);

bool is_described_by(const Compiler& compiler, const CompilerSpec& spec);

/// Adds the CPU target of the toolchain that `spec` names as its compiler, unless it has a target of its own.
PackageSpec with_toolchain(PackageSpec spec, const Site& site);

/// The targets that stand in a range such as `zen:zen3,icelake`.
std::vector<const CpuTarget*> targets_named_in(const std::string& range);

}  // namespace cairn
