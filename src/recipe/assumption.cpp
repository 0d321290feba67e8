#include "recipe/assumption.hpp"

#include <algorithm>

#include "recipe/resolve.hpp"

namespace cairn {
namespace {

bool has_assumed_variants(const Variants& chosen, const Variants& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& entry) {
    const auto values = chosen.find(entry.first);
    if (values == chosen.end()) return false;
    return entry.second == Values{"none"} ? values->second.empty() || values->second == entry.second
                                          : std::ranges::includes(values->second, entry.second);
  });
}

/// The part of a condition that only a plan can decide.
std::string beyond_version_and_variants(Spec condition) {
  condition.root.versions = {};
  condition.root.variants.clear();
  return condition.str();
}

}  // namespace

Instructions resolve_assuming(const Recipe& recipe, const Version& version, const Spec& assumed) {
  Variants variants = assumed.root.variants;
  for (const VariantRule& variant : recipe.variants) {
    if (variant.when.root.versions.contains(version)) variants.emplace(variant.name, variant.defaults);
  }
  return resolve(recipe, version, variants, [&](const Spec& when) {
    const std::string rest = beyond_version_and_variants(when);
    return when.root.versions.contains(version) && has_assumed_variants(variants, when.root.variants) &&
           (rest.empty() || rest == beyond_version_and_variants(assumed));
  });
}

std::string describe_testing(const VersionRule& version) {
  if (version.untested.empty()) return "tested";
  return version.is_wholly_untested() ? "untested" : "untested with " + version.untested_when();
}

}  // namespace cairn
