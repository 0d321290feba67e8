#include "recipe/recipe.hpp"

#include <algorithm>

namespace cairn {

Strings VariantRule::values() const {
  if (kind == Kind::boolean) return {"false", "true"};
  Strings names;
  for (const FeatureRule& feature : features) names.push_back(feature.value);
  return names;
}

std::string VariantRule::label(const FeatureRule& feature) const {
  return kind == Kind::boolean ? "+" + name : name + "=" + feature.value;
}

const VersionRule* Recipe::find_version(const Version& version) const {
  const auto found = std::ranges::find(versions, version, &VersionRule::version);
  return found == versions.end() ? nullptr : &*found;
}

const VariantRule* Recipe::find_variant(const std::string& variant) const {
  const auto found = std::ranges::find(variants, variant, &VariantRule::name);
  return found == variants.end() ? nullptr : &*found;
}

std::string VersionRule::untested_when() const {
  Strings cases;
  for (const Spec& condition : untested) cases.push_back(condition.str());
  return std::ranges::count(cases, "") > 0 ? "" : join(cases, " or ");
}

}  // namespace cairn
