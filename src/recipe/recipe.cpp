#include "recipe/recipe.hpp"

#include <algorithm>

namespace cairn {

Strings VariantRule::values() const {
  if (kind == Kind::boolean) return {"false", "true"};
  return texts_of(features, &FeatureRule::value);
}

std::string VariantRule::label(const FeatureRule& feature) const {
  return kind == Kind::boolean ? "+" + name : name + "=" + feature.value;
}

std::string LocalFix::str() const {
  return argument ? "argument " + argument->string() : "patch " + patch.filename().string();
}

void Recipe::add_version(VersionRule rule) {
  if (const VersionRule* earlier = find_version(rule.version)) {
    throw malformed("version {} is already given at {}", rule.version.str(), earlier->place.str()).at(rule.place);
  }
  versions.push_back(std::move(rule));
}

const VersionRule* Recipe::find_version(const Version& version) const {
  const auto found = std::ranges::find(versions, version, &VersionRule::version);
  return found == versions.end() ? nullptr : &*found;
}

std::string Recipe::file(const std::string& file_name, const Place& named_at) const {
  if (std::optional<std::string> content = files(file_name)) return std::move(*content);
  throw malformed("there is no file '{}' beside the recipe", file_name).at(named_at);
}

const VariantRule* Recipe::find_variant(const std::string& variant) const {
  const auto found = std::ranges::find(variants, variant, &VariantRule::name);
  return found == variants.end() ? nullptr : &*found;
}

std::string VersionRule::untested_when() const {
  Strings cases = texts_of(untested, &Spec::str);
  return std::ranges::count(cases, "") > 0 ? "" : join(cases, " or ");
}

}  // namespace cairn
