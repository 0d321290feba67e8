#include "solve/problem.hpp"

#include <algorithm>

#include "site/policy.hpp"
#include "solve/steps.hpp"

namespace cairn {

const VariantChoice* Candidate::find_variant(const std::string& variant) const {
  const auto found = std::ranges::find_if(variants, [&](const VariantChoice& v) { return v.rule->name == variant; });
  return found == variants.end() ? nullptr : &*found;
}

Literals Candidate::externals_with(const std::string& variant, const std::string& value) const {
  Literals found;
  for (const auto& external : externals) {
    const Variants& declared = external.value->spec.root.variants;
    if (declared.contains(variant) && declared.at(variant).contains(value)) found.push_back(external.taken);
  }
  return found;
}

Problem::Problem(const Question& asked) : question(asked) {
  // The order of discovery is reversed below, and the first root is to have the first say.
  const Strings& roots = question.terms.roots;
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) discover(*root).is_root = true;
  std::ranges::reverse(candidates);

  for (Candidate* package : candidates) {
    for (const Link& link : package->links) link.to->dependents.push_back(package);
  }
  for (const Term& term : question.terms.list) {
    if (Candidate* package = find(term.asks.name)) package->terms.push_back(&term);
  }
  lay_out_choices(*this);
}

Candidate* Problem::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second.get();
}

Literal Problem::state(Rule rule) {
  if (rule.origin == Rule::Origin::site && question.waived.contains(rule.key())) return never;
  return formula.add_rule(std::move(rule));
}

Candidate& Problem::discover(const std::string& name) {
  if (Candidate* known = find(name)) return *known;
  Candidate& package = *(by_name_[name] = std::make_unique<Candidate>());
  package.name = name;
  package.recipe = recipe_named(name);
  if (package.recipe) {
    link_dependencies(package);
    link_tools(package);
  } else {
    for (const std::string& provider : question.catalog.providers(name)) {
      package.links.push_back({.to = &discover(provider)});
    }
  }
  candidates.push_back(&package);
  return package;
}

/// A package that the site declares needs no recipe.
const Recipe* Problem::recipe_named(const std::string& name) {
  if (const LocalChanges& changes = policy_of(question.site, name).changes; !changes.empty()) {
    return &site_recipes_.emplace_back(question.catalog.changed(name, changes));
  }
  if (const Recipe* recipe = question.catalog.find(name)) return recipe;
  const std::vector<External>& externals = policy_of(question.site, name).externals;
  if (externals.empty() || !question.catalog.providers(name).empty()) return nullptr;
  Recipe& recipe = site_recipes_.emplace_back();
  recipe.name = name;
  recipe.place = externals.front().spec.place;
  recipe.external_only = true;
  return &recipe;
}

void Problem::link_dependencies(Candidate& package) {
  for (const DependencyRule& rule : package.recipe->dependencies) {
    const auto has_externals = [&](const std::string& name) {
      return !policy_of(question.site, name).externals.empty();
    };
    if (rule.of_external && !(has_externals(package.name) && has_externals(rule.spec.root.name))) continue;
    package.links.push_back(
        {.to = &discover(rule.spec.root.name), .kind = rule.kind, .rule = &rule, .when = &rule.when});
  }
}

void Problem::link_tools(Candidate& package) {
  const Request& request = question.request;
  if (!request.host_has || package.recipe->external_only) return;
  // An installed copy may have been built with a tool from a recipe that the host has gained since.
  std::set<std::string> once_supplied;
  for (const InstalledPackage& copy :
       request.installed.named ? request.installed.named(package.name) : std::vector<InstalledPackage>()) {
    for (const auto& [name, hash] : copy.dependencies) {
      const auto is_declared = [&, &name = name](const Link& link) { return link.rule && link.to->name == name; };
      const Recipe* tool = std::ranges::any_of(package.links, is_declared) ? nullptr : question.catalog.find(name);
      if (tool) once_supplied.insert(tool->common.programs.begin(), tool->common.programs.end());
    }
  }
  for (ToolRule& need : tool_rules(*package.recipe)) {
    if (request.host_has(need.tool) && !once_supplied.contains(need.tool.program)) continue;
    const Recipe* supplier = question.catalog.supplier(need.tool.program);
    if (!supplier || supplier->name == package.name) continue;
    const ToolRule& rule = tool_rules_.emplace_back(std::move(need));
    package.links.push_back(
        {.to = &discover(supplier->name), .kind = Edge::Kind::build, .when = &rule.when, .tool = &rule.tool});
  }
}

std::vector<Candidate*> reachable_from(Candidate& top) {
  std::vector<Candidate*> found = {&top};
  std::set<const Candidate*> seen = {&top};
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Link& link : found[next]->links) {
      if (seen.insert(link.to).second) found.push_back(link.to);
    }
  }
  return found;
}

}  // namespace cairn
