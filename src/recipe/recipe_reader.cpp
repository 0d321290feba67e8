#include "recipe/recipe_reader.hpp"

#include <algorithm>

#include "recipe/condition.hpp"
#include "recipe/instruction_tables.hpp"
#include "recipe/spack_terms.hpp"

namespace cairn {
namespace {

Spec read_named_spec(const TomlValue& value) {
  Spec spec = parse_spec(value.string(), value.place());
  if (spec.root.name.empty()) throw malformed("'{}' names no package", value.string()).at(value.place());
  return spec;
}

DependencyRule::Kind read_dependency_kind(const TomlValue& value) {
  if (const auto kind = enum_named<DependencyKind>(lower(value.string()))) return *kind;
  throw malformed("'kind' must be link, build or run, but is '{}'", value.string()).at(value.place());
}

DependencyRule read_dependency_rule(const TomlValue& value, const Recipe& recipe) {
  const Place& place = value.place();
  if (!value.is_table()) return {.spec = read_named_spec(value), .when = {.place = place}, .place = place};
  value.allow_only({"spec", "when", "kind", "forward", "optional", "reason", "same_version", "of_external"});
  DependencyRule rule{.spec = read_named_spec(value.at("spec")), .when = read_when(value), .place = place};
  if (const TomlValue* kind = value.find("kind")) rule.kind = read_dependency_kind(*kind);
  for (const TomlValue& name : value.list_at("forward")) {
    rule.forward.push_back(variant_key(name.string()));
    if (const auto error = unknown_variant_in({.variants = {{rule.forward.back(), {}}}}, recipe)) {
      throw error->at(name.place());
    }
  }
  value.read("optional", rule.optional);
  value.read("of_external", rule.of_external);
  value.read("reason", rule.reason);
  return rule;
}

ConflictRule read_conflict_rule(const TomlValue& value) {
  const Place& place = value.place();
  if (!value.is_table()) return {.spec = read_condition(value), .when = {.place = place}, .place = place};
  value.allow_only({"spec", "when", "reason"});
  ConflictRule rule{.spec = read_condition(value.at("spec")), .when = read_when(value), .place = place};
  value.read("reason", rule.reason);
  return rule;
}

ProvidesRule read_provides_rule(const TomlValue& value) {
  if (!value.is_table()) return {read_named_spec(value), {.place = value.place()}, value.place()};
  value.allow_only({"spec", "when"});
  return {read_named_spec(value.at("spec")), read_when(value), value.place()};
}

void add_variant_rule(Recipe& recipe, VariantRule rule) {
  if (const VariantRule* earlier = recipe.find_variant(rule.name)) {
    throw malformed("the variant '{}' is already given at {}", rule.name, earlier->place.str()).at(rule.place);
  }
  recipe.variants.push_back(std::move(rule));
}

/// With `same_version`, a rule stands for one rule for each series of the package's own versions.
void add_dependency_rules(Recipe& recipe, const TomlValue& value) {
  const DependencyRule rule = read_dependency_rule(value, recipe);
  const TomlValue* same = value.is_table() ? value.find("same_version") : nullptr;
  if (!same) return recipe.dependencies.push_back(rule);
  const Strings levels = {"major", "minor", "patch"};
  const size_t parts = std::ranges::find(levels, same->string()) - levels.begin() + 1;
  if (parts > levels.size() || !rule.spec.root.versions.is_any()) {
    throw malformed("'same_version' must be major, minor or patch, and goes with a spec that has no version")
        .at(same->place());
  }
  std::string previous;
  for (const VersionRule& own : recipe.versions) {
    Strings numbers = split(own.version.str(), ".");
    numbers.resize(std::min(parts, numbers.size()));
    const std::string series = join(numbers, ".");
    if (!rule.when.root.versions.contains(own.version) || std::exchange(previous, series) == series) continue;
    DependencyRule& added = recipe.dependencies.emplace_back(rule);
    added.spec.root.versions = added.when.root.versions = VersionSet::parse(series);
  }
}

/// The recipe's own versions take precedence, and then each repository over the next.
void add_component_versions(Recipe& recipe, const Release& release) {
  for (VersionRule& rule : component_versions(release, recipe.name)) {
    const VersionRule* earlier = recipe.find_version(rule.version);
    if (!earlier || is_within(earlier->place.file, release.directory)) recipe.add_version(std::move(rule));
  }
}

void add_local_version(Recipe& recipe, const VersionRule& local) {
  const auto known = std::ranges::find(recipe.versions, local.version, &VersionRule::version);
  if (known == recipe.versions.end()) return recipe.add_version(local);
  if (known->is_local) return;
  // What a release adds to the version's main source is still needed.
  std::vector<ResourceRule> resources = std::move(known->resources);
  *known = local;
  known->resources = std::move(resources);
}

CaseRule read_case_rule(const TomlValue& table, Instructions& every_case) {
  std::vector<std::string_view> keys = instruction_keys(false);
  keys.emplace_back("when");
  table.allow_only(keys);
  merge_instructions(table, every_case);
  return {read_condition(table.at("when")), table};
}

Spec read_preferred_compiler(const TomlValue& value) {
  const std::string_view text = trim(value.string());
  return parse_spec((text.starts_with('%') ? "" : "%") + std::string(text), value.place());
}

void read_recipe_facts(const TomlValue& document, Recipe& recipe) {
  recipe.common.summary = document.at("summary").string();
  document.read("released_with", recipe.released_with);
  document.read("homepage", recipe.homepage);
  document.read("easybuild_name", recipe.easybuild_name);
  document.read("external_only", recipe.external_only);
  if (const TomlValue* compiler = document.find("prefer_compiler")) {
    recipe.prefer_compiler = read_preferred_compiler(*compiler);
  }
  merge_instructions(document, recipe.common);
}

void read_recipe_rules(const TomlValue& document, Recipe& recipe) {
  for (const TomlValue& table : document.entries_at("variants")) add_variant_rule(recipe, read_variant(table));
  for (const TomlValue& value : document.list_at("depends")) add_dependency_rules(recipe, value);
  for (const TomlValue& value : document.list_at("conflicts")) recipe.conflicts.push_back(read_conflict_rule(value));
  for (const TomlValue& value : document.list_at("requires")) recipe.requirements.push_back(read_conflict_rule(value));
  for (const TomlValue& value : document.list_at("provides")) recipe.provides.push_back(read_provides_rule(value));
  if (const TomlValue* table = document.find("spack")) recipe.spack = read_spack_terms(*table, recipe);

  Instructions every_case = recipe.common;
  for (const TomlValue& table : document.list_at("cases")) recipe.cases.push_back(read_case_rule(table, every_case));
  if (every_case.build.system == BuildSystem::none && !recipe.external_only) {
    throw malformed("the recipe names no build system").at(recipe.place).with_hint("add [build] with a 'system'");
  }
}

}  // namespace

VersionRule read_version_rule(const TomlValue& value) {
  if (!value.is_table()) return {.version = read_version(value.string(), value.place()), .place = value.place()};
  value.allow_only({"version", "sources", "untested", "ran_on"});
  const TomlValue& version = value.at("version");
  VersionRule rule{.version = read_version(version.string(), version.place()),
                   .untested = read_untested(value),
                   .ran_on = read_ran_on(value),
                   .place = value.place()};
  if (const TomlValue* sources = value.find("sources")) rule.sources = read_sources(*sources);
  return rule;
}

Recipe read_recipe(const std::string& name, const TomlValue& document, const std::vector<const Release*>& releases,
                   RecipeFiles files, const std::vector<VersionRule>& local_versions) {
  document.check_format();
  std::vector<std::string_view> keys = instruction_keys(true);
  keys.insert(keys.end(),
              {"format", "homepage", "depends", "conflicts", "requires", "provides", "external_only", "prefer_compiler",
               "released_with", "versions", "variants", "cases", "spack", "easybuild_name"});
  document.allow_only(keys);
  Recipe recipe{.name = name, .place = document.place(), .files = std::move(files)};
  read_recipe_facts(document, recipe);
  for (const TomlValue& value : document.list_at("versions")) recipe.add_version(read_version_rule(value));
  for (const Release* release : releases) {
    if (release->bundle != name) add_component_versions(recipe, *release);
  }
  for (const VersionRule& local : local_versions) add_local_version(recipe, local);
  std::ranges::sort(recipe.versions, std::greater{}, &VersionRule::version);
  read_recipe_rules(document, recipe);
  for (const Release* release : releases) {
    if (release->bundle == name) add_bundle_release(recipe, *release);
  }
  std::ranges::sort(recipe.versions, std::greater{}, &VersionRule::version);

  if (recipe.versions.empty()) {
    throw malformed("the recipe has no version")
        .at(recipe.place)
        .with_hint(recipe.released_with.empty()
                       ? "add [[versions]] with a 'version'"
                       : fmt::format("add it to [components] in {}/releases/VERSION.toml", recipe.released_with));
  }
  for (const Spec* condition : conditions_of(recipe)) {
    if (const auto error = unknown_variant_in(condition->root, recipe)) throw error->at(condition->place);
  }
  return recipe;
}

}  // namespace cairn
