#include "site/policy.hpp"

#include <algorithm>

namespace cairn {

const PackagePolicy& policy_of(const Site& site, std::string_view name) {
  static const PackagePolicy silence;
  const auto found = site.packages.find(std::string(name));
  return found == site.packages.end() ? silence : found->second;
}

std::vector<const Spec*> preferences_for(const Site& site, const std::string& name) {
  const PackagePolicy& policy = policy_of(site, name);
  std::vector<const Spec*> wishes;
  for (const Spec& spec : policy.require) wishes.push_back(&spec);
  for (const Spec& spec : policy.prefer) wishes.push_back(&spec);
  return wishes;
}

SiteDefaults defaults_of(const Site& site) {
  SiteDefaults defaults{.target = &cpu_target_named(site.host.cpu_target)};
  for (const Compiler& compiler : site.compilers) defaults.compilers.push_back(&compiler);

  auto unranked = defaults.compilers.begin();
  for (const Spec* wish : preferences_for(site, "all")) {
    const PackageSpec& asks = wish->root;
    if (asks.compiler) {
      unranked = std::stable_partition(unranked, defaults.compilers.end(),
                                       [&](const Compiler* known) { return is_described_by(*known, *asks.compiler); });
      if (!defaults.compiler_preference) defaults.compiler_preference = wish;
    }
    if (asks.target.empty() || defaults.target_preference) continue;
    defaults.target_preference = wish;
    try {
      if (!defaults.target->is_within(asks.target)) defaults.target = targets_named_in(asks.target).at(0);
    } catch (const Error& error) {
      throw error.at(wish->place);
    }
  }
  return defaults;
}

bool is_described_by(const Compiler& compiler, const CompilerSpec& spec) {
  const bool is_named = compiler.name == spec.name || (!spec.name.empty() && compiler.toolchain == spec.name);
  return is_named && spec.versions.contains(compiler.version);
}

PackageSpec with_toolchain(PackageSpec spec, const Site& site) {
  const auto toolchain = spec.compiler ? site.toolchains.find(spec.compiler->name) : site.toolchains.end();
  if (toolchain != site.toolchains.end() && spec.target.empty()) spec.target = toolchain->second.target;
  return spec;
}

std::vector<const CpuTarget*> targets_named_in(const std::string& range) {
  std::vector<const CpuTarget*> targets;
  for (const std::string& name : split(range, ":,")) targets.push_back(&cpu_target_named(name));
  return targets;
}

}  // namespace cairn
