#include "recipe/recipe_reader.hpp"

#include <algorithm>

#include "recipe/condition.hpp"
#include "recipe/instruction_tables.hpp"
#include "recipe/source_table.hpp"
#include "recipe/variant_table.hpp"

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
  value.allow_only({"spec", "when", "kind", "forward", "optional", "reason"});
  DependencyRule rule{.spec = read_named_spec(value.at("spec")), .when = read_when(value), .place = place};
  if (const TomlValue* kind = value.find("kind")) rule.kind = read_dependency_kind(*kind);
  for (const TomlValue& name : value.list_at("forward")) {
    rule.forward.push_back(variant_key(name.string()));
    if (const auto error = unknown_variant_in({.variants = {{rule.forward.back(), {}}}}, recipe)) {
      throw error->at(name.place());
    }
  }
  value.read("optional", rule.optional);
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

Version version_written_at(const std::string& text, const Place& place) {
  try {
    return Version::parse(trim(text));
  } catch (const Error& error) {
    throw error.at(place);
  }
}

VersionRule read_version_rule(const TomlValue& value) {
  if (!value.is_table()) return {.version = version_written_at(value.string(), value.place()), .place = value.place()};
  value.allow_only({"version", "sources", "untested"});
  const TomlValue& version = value.at("version");
  VersionRule rule{.version = version_written_at(version.string(), version.place()),
                   .untested = read_untested(value),
                   .place = value.place()};
  if (const TomlValue* sources = value.find("sources")) rule.sources = read_sources(*sources);
  return rule;
}

void add_version_rule(Recipe& recipe, VersionRule rule) {
  if (const VersionRule* earlier = recipe.find_version(rule.version)) {
    throw malformed("version {} is already given at {}", rule.version.str(), earlier->place.str()).at(rule.place);
  }
  recipe.versions.push_back(std::move(rule));
}

void add_variant_rule(Recipe& recipe, VariantRule rule) {
  if (const VariantRule* earlier = recipe.find_variant(rule.name)) {
    throw malformed("the variant '{}' is already given at {}", rule.name, earlier->place.str()).at(rule.place);
  }
  recipe.variants.push_back(std::move(rule));
}

/// A pin repeats each rule that brings the component in, so it holds just where the component is wanted.
void add_release_pin(Recipe& recipe, const Version& release, const TomlValue& pin) {
  const Spec pinned = parse_spec(pin.key() + "@" + pin.string(), pin.place());
  std::vector<DependencyRule> repeats;
  for (const DependencyRule& rule : recipe.dependencies) {
    if (rule.spec.root.name != pinned.root.name || !rule.when.root.versions.contains(release)) continue;
    DependencyRule& repeat = repeats.emplace_back(rule);
    repeat.spec = pinned;
    repeat.when.root.versions = VersionSet::exactly(release);
    repeat.place = pin.place();
    repeat.reason.clear();
  }
  if (repeats.empty()) {
    throw malformed("{}@{} does not depend on '{}'", recipe.name, release.str(), pin.key())
        .at(pin.place())
        .with_hint("add it to 'depends' in " + recipe.place.file);
  }
  recipe.dependencies.insert(recipe.dependencies.end(), repeats.begin(), repeats.end());
}

void add_release(Recipe& recipe, const ReleaseDocument& release) {
  const TomlValue& table = release.table;
  table.check_format();
  table.allow_only({"format", "untested", "pins", "repositories"});
  const Version version = version_written_at(release.version, table.place());
  add_version_rule(recipe, {.version = version, .untested = read_untested(table), .place = table.place()});
  for (const TomlValue& pin : table.entries_at("pins")) add_release_pin(recipe, version, pin);
}

CaseRule read_case_rule(const TomlValue& table, Instructions& every_case) {
  table.allow_only({"when", "notice", "device_code", "sources", "resources", "build", "proof", "waive", "stack",
                    "module", "checks", "gpu", "cost"});
  merge_instructions(table, every_case);
  return {read_condition(table.at("when")), table};
}

Spec read_preferred_compiler(const TomlValue& value) {
  const std::string_view text = trim(value.string());
  return parse_spec((text.starts_with('%') ? "" : "%") + std::string(text), value.place());
}

void read_recipe_facts(const TomlValue& document, Recipe& recipe) {
  recipe.common.summary = document.at("summary").string();
  document.read("license", recipe.common.license);
  document.read("homepage", recipe.homepage);
  document.read("external_only", recipe.external_only);
  document.read("programs", recipe.common.programs);
  if (const TomlValue* compiler = document.find("prefer_compiler")) {
    recipe.prefer_compiler = read_preferred_compiler(*compiler);
  }
  if (const TomlValue* external = document.find("external")) recipe.common.external = read_external_rules(*external);
  merge_instructions(document, recipe.common);
}

void read_recipe_rules(const TomlValue& document, Recipe& recipe) {
  for (const TomlValue& value : document.list_at("versions")) add_version_rule(recipe, read_version_rule(value));
  for (const TomlValue& table : document.entries_at("variants")) add_variant_rule(recipe, read_variant(table));
  for (const TomlValue& value : document.list_at("depends")) {
    recipe.dependencies.push_back(read_dependency_rule(value, recipe));
  }
  for (const TomlValue& value : document.list_at("conflicts")) recipe.conflicts.push_back(read_conflict_rule(value));
  for (const TomlValue& value : document.list_at("requires")) recipe.requirements.push_back(read_conflict_rule(value));
  for (const TomlValue& value : document.list_at("provides")) recipe.provides.push_back(read_provides_rule(value));

  Instructions every_case = recipe.common;
  for (const TomlValue& table : document.list_at("cases")) recipe.cases.push_back(read_case_rule(table, every_case));
  if (every_case.build.system == BuildSystem::none && !recipe.external_only) {
    throw malformed("the recipe names no build system").at(recipe.place).with_hint("add [build] with a 'system'");
  }
}

}  // namespace

Recipe read_recipe(const std::string& name, const TomlValue& document, const std::vector<ReleaseDocument>& releases,
                   RecipeFiles files) {
  document.check_format();
  document.allow_only({"format",    "summary",  "license",   "homepage", "notice",        "device_code",     "depends",
                       "conflicts", "requires", "provides",  "programs", "external_only", "prefer_compiler", "proof",
                       "waive",     "versions", "resources", "variants", "build",         "cases",           "stack",
                       "module",    "checks",   "gpu",       "cost",     "external"});
  Recipe recipe{.name = name, .place = document.place(), .files = std::move(files)};
  read_recipe_facts(document, recipe);
  read_recipe_rules(document, recipe);
  for (const ReleaseDocument& release : releases) add_release(recipe, release);

  if (recipe.versions.empty()) {
    throw malformed("the recipe has no version").at(recipe.place).with_hint("add [[versions]] with a 'version'");
  }
  std::ranges::sort(recipe.versions, [](const VersionRule& a, const VersionRule& b) { return a.version > b.version; });
  for (const Spec* condition : conditions_of(recipe)) {
    if (const auto error = unknown_variant_in(condition->root, recipe)) throw error->at(condition->place);
  }
  return recipe;
}

}  // namespace cairn
