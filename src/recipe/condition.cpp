#include "recipe/condition.hpp"

#include <algorithm>

namespace cairn {

Spec read_condition(const TomlValue& value) {
  Spec condition = parse_spec(value.string(), value.place());
  if (condition.root.name.empty()) return condition;
  throw malformed("'{}' is a condition on the package itself, so it cannot start with the name '{}'", value.key(),
                  condition.root.name)
      .at(value.place())
      .with_hint(
          fmt::format("write +{0} for a variant, ^{0} for a dependency, or @{0} for a version", condition.root.name));
}

Spec read_when(const TomlValue& table) {
  const TomlValue* when = table.find("when");
  return when ? read_condition(*when) : Spec{.place = table.place()};
}

Strings read_ran_on(const TomlValue& table) {
  const TomlValue* gpus = table.find("ran_on");
  return gpus ? gpus->strings() : Strings();
}

std::vector<Spec> read_untested(const TomlValue& table) {
  const TomlValue* untested = table.find("untested");
  if (!untested) return {};
  if (untested->is_string()) return {read_condition(*untested)};
  std::vector<Spec> cases;
  if (untested->is_list()) {
    for (const TomlValue& condition : untested->list()) cases.push_back(read_condition(condition));
  } else if (untested->boolean()) {
    cases.push_back({.place = untested->place()});
  }
  return cases;
}

std::string variant_key(std::string_view name) { return replace_all(lower(name), "-", "_"); }

std::vector<const Spec*> conditions_to_resolve(const Recipe& recipe) {
  std::vector<const Spec*> conditions;
  for (const CaseRule& rule : recipe.cases) conditions.push_back(&rule.when);
  for (const LocalFix& fix : recipe.local_fixes) conditions.push_back(&fix.when);
  for (const VersionRule& rule : recipe.versions) {
    for (const ResourceRule& resource : rule.resources) conditions.push_back(&resource.when);
  }
  return conditions;
}

std::vector<const Spec*> conditions_of(const Recipe& recipe) {
  std::vector<const Spec*> conditions;
  for (const DependencyRule& rule : recipe.dependencies) conditions.push_back(&rule.when);
  for (const ConflictRule& rule : recipe.conflicts) conditions.insert(conditions.end(), {&rule.spec, &rule.when});
  for (const ConflictRule& rule : recipe.requirements) conditions.insert(conditions.end(), {&rule.spec, &rule.when});
  for (const ProvidesRule& rule : recipe.provides) conditions.push_back(&rule.when);
  append(conditions, conditions_to_resolve(recipe));
  for (const VersionRule& rule : recipe.versions) {
    for (const Spec& condition : rule.untested) conditions.push_back(&condition);
  }
  for (const VariantRule& variant : recipe.variants) {
    conditions.push_back(&variant.when);
    for (const FeatureRule& feature : variant.features) {
      if (feature.available) conditions.push_back(&*feature.available);
    }
  }
  return conditions;
}

std::optional<Error> unknown_variant_in(const PackageSpec& spec, const Recipe& recipe) {
  for (const auto& [name, values] : spec.variants) {
    const VariantRule* variant = recipe.find_variant(name);
    if (!variant) {
      return malformed("{} has no variant '{}'", recipe.name, name)
          .with_hint(suggestion(name, texts_of(recipe.variants, &VariantRule::name)));
    }
    const Strings known = variant->values();
    for (const std::string& value : values) {
      if (std::ranges::find(known, value) != known.end()) continue;
      if (value == "none" && variant->kind == VariantRule::Kind::multi) continue;
      return malformed("the variant '{}' of {} has no value '{}'", name, recipe.name, value)
          .with_hint("its values are " + join(known, ", "));
    }
  }
  return std::nullopt;
}

}  // namespace cairn
