#include <algorithm>

#include "recipe/condition.hpp"
#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

void encode_untested(Formula& formula, Conditions& conditions, Candidate& package) {
  Literals cases;
  for (const auto& version : package.versions) {
    const VersionRule* rule = package.recipe->find_version(version.value);
    if (!rule) continue;
    for (const Spec& condition : rule->untested) {
      cases.push_back(formula.all_of({version.taken, package.built, conditions.matches(package, condition)}));
    }
  }
  package.untested = formula.any_of(std::move(cases));
}

void encode_forwarding(Formula& formula, const Candidate& from, const Candidate& to, const std::string& variant,
                       const Literals& conditions) {
  for (const Link& provider : to.is_virtual() ? to.links : std::vector<Link>{}) {
    Literals chosen = conditions;
    chosen.push_back(provider.active);
    encode_forwarding(formula, from, *provider.to, variant, chosen);
  }
  const VariantChoice* source = from.find_variant(variant);
  const VariantChoice* sink = to.find_variant(variant);
  if (!source || !sink) return;
  for (const auto& value : source->values) {
    const auto same = std::ranges::find(sink->values, value.value, &Alternative<std::string>::value);
    if (same == sink->values.end()) continue;
    const Literal applies = formula.all_of({formula.all_of(conditions), source->exists});
    formula.imply({applies, value.taken}, same->taken);
    formula.imply({applies, same->taken}, value.taken);
  }
}

Rule rule_for_link(const Candidate& package, const Link& link) {
  if (!link.rule) {
    return {.place = package.recipe->place,
            .text = fmt::format("needs {}, which this host lacks, from {}", link.tool->str(), link.to->name)};
  }
  std::string text = "depends on " + link.rule->spec.str();
  if (!link.rule->forward.empty()) text += " with the same " + join(link.rule->forward, ", ");
  Rule rule{
      .place = link.rule->place, .text = qualified(text, *link.when, link.rule->reason), .asks = link.rule->spec.root};
  if (const auto error = plain_mismatch(*link.to, rule.asks)) {
    rule.headline = error->what();
    rule.advice = error->hint();
  }
  return rule;
}

/// A reused package keeps the tools that it was built with, whichever modules are loaded now.
Literal needs_tool(Problem& problem, const Candidate& package, const Link& link) {
  const bool on_host = problem.question.request.host_has(*link.tool);
  Literals built_otherwise;
  for (const auto& copy : package.installed) {
    if (copy.value.dependencies.contains(link.to->name) == on_host) built_otherwise.push_back(copy.taken);
  }
  const Literal reused = problem.formula.any_of(std::move(built_otherwise));
  return on_host ? reused : -reused;
}

/// The externals of a dependency that can go with one external copy of the package.
Literals companions_of(const External& own, const Candidate& package, const Link& link) {
  const auto has_own_version = [&](const auto& other) {
    return other.value->spec.root.versions.single() == own.spec.root.versions.single();
  };
  const std::string& release = link.to->recipe->released_with;
  const bool shares_version =
      (!release.empty() && (release == package.name || release == package.recipe->released_with)) ||
      std::ranges::any_of(link.to->externals, has_own_version);
  Literals companions;
  for (const auto& other : link.to->externals) {
    if (shares_version && !has_own_version(other)) continue;
    // What lies inside its prefix is there anyway. A bundle stands for its members, so it keeps them.
    const fs::path& prefix = other.value->prefix;
    const bool is_inside = own.prefix.empty() || prefix.empty()
                               ? !own.modules.empty() && own.modules == other.value->modules && !other.value->origin
                               : is_within(prefix, own.prefix);
    if (is_inside && package.recipe->common.build.system != BuildSystem::bundle) return {};
    companions.push_back(other.taken);
  }
  return companions;
}

/// Gives the literal that holds where the package is an external that has such a companion.
Literal encode_companions(Formula& formula, const Candidate& package, const Link& link, Literal rule) {
  Literals accompanied;
  for (const auto& own : package.externals) {
    const Literals companions = link.to->recipe ? companions_of(*own.value, package, link) : Literals();
    if (companions.empty()) continue;
    accompanied.push_back(own.taken);
    formula.imply({rule, link.active, own.taken}, formula.any_of(companions));
  }
  return formula.any_of(std::move(accompanied));
}

void encode_link(Problem& problem, Conditions& conditions, const Candidate& package, Link& link) {
  Formula& formula = problem.formula;
  const Literal rule = problem.state(rule_for_link(package, link));
  const Literal origin =
      link.rule && link.rule->of_external ? encode_companions(formula, package, link, rule) : package.built;
  const Literal wanted = formula.all_of(
      {origin, conditions.matches(package, *link.when), link.tool ? needs_tool(problem, package, link) : always});
  if (link.rule && link.rule->optional && !problem.question.request.untested && link.to->untested != never) {
    link.left_out = formula.all_of({wanted, -link.active});
    link.tested = formula.all_of({link.active, -link.to->untested});
  } else {
    formula.imply({rule, wanted}, link.active);
  }
  formula.imply({link.active}, wanted);
  if (!link.rule) {
    for (const VersionSet& versions : link.tool->versions) {
      formula.imply({rule, link.active}, conditions.matches(*link.to, PackageSpec{.versions = versions}));
    }
    return;
  }

  formula.imply({rule, link.active}, conditions.matches(*link.to, link.rule->spec));
  for (const std::string& variant : link.rule->forward) {
    encode_forwarding(formula, package, *link.to, variant, {rule, link.active});
  }
}

void encode_conflict(Problem& problem, Conditions& conditions, const Candidate& package, const ConflictRule& conflict) {
  const std::string spec = conflict.spec.str();
  const Literal rule = problem.state({
      .place = conflict.place,
      .text = qualified("conflicts with " + spec, conflict.when, conflict.reason),
      .headline = fmt::format("{} cannot be built", attached(attached(package.name, conflict.when.str()), spec)),
  });
  const std::string& name = conflict.spec.root.name;
  Spec clash = conflict.spec;
  if (!name.empty() && name != package.name) clash.dependencies.push_back(std::exchange(clash.root, {}));
  problem.formula.imply({rule, package.built, conditions.matches(package, conflict.when)},
                        -conditions.matches(package, clash));
}

void encode_own_requirement(Problem& problem, Conditions& conditions, const Candidate& package,
                            const ConflictRule& need) {
  Rule rule{.place = need.place,
            .text = qualified("requires " + need.spec.str(), need.when, need.reason),
            .asks = need.spec.root};
  rule.asks.name = package.name;
  problem.formula.imply({problem.state(std::move(rule)), package.built, conditions.matches(package, need.when)},
                        conditions.matches(package, need.spec));
}

void encode_providers(Problem& problem, Conditions& conditions, const Candidate& package) {
  for (const Link& link : package.links) {
    Rule rule;
    Strings texts;
    Literals offers;
    for (const ProvidesRule& offer : link.to->recipe->provides) {
      if (offer.spec.root.name != package.name) continue;
      rule.place = offer.place;
      texts.push_back(qualified(offer.spec.str(), offer.when, ""));
      offers.push_back(conditions.matches(*link.to, offer.when));
    }
    rule.text = "provides " + join(texts, ", and ");
    problem.formula.imply({problem.state(std::move(rule)), link.active}, problem.formula.any_of(std::move(offers)));
  }
}

/// A package is in the plan exactly if an edge leads to it. Without cycles, that makes it reachable from a root.
void encode_graph(Problem& problem, Conditions& conditions) {
  std::map<const Candidate*, Literals> incoming;
  std::set<const Candidate*> passed;
  for (const Candidate* package : problem.candidates) {
    passed.insert(package);
    for (const Link& link : package->links) {
      problem.formula.imply({link.active}, link.to->present);
      incoming[link.to].push_back(link.active);
      if (!passed.contains(link.to)) continue;
      // Every cycle has an edge that runs against the candidates' order.
      const Literal rule = problem.state({
          .origin = Rule::Origin::machine,
          .place = {"cairn"},
          .text = fmt::format("{} cannot be built before itself", link.to->name),
          .headline = fmt::format("{} and {} depend on each other", link.to->name, package->name),
      });
      problem.formula.imply({rule, link.active}, link.to == package ? never : -conditions.leads(*link.to, *package));
    }
  }
  for (const Candidate* package : problem.candidates) {
    if (package->is_root) continue;
    Literals& reasons = incoming[package];
    reasons.push_back(-package->present);
    problem.formula.require_any(reasons);
  }
}

}  // namespace

void encode_recipes(Problem& problem, Conditions& conditions) {
  for (Candidate* package : problem.candidates) {
    if (package->recipe) encode_untested(problem.formula, conditions, *package);
  }
  for (Candidate* package : problem.candidates) {
    if (!package->recipe) {
      encode_providers(problem, conditions, *package);
      continue;
    }
    for (Link& link : package->links) encode_link(problem, conditions, *package, link);
    for (const ConflictRule& rule : package->recipe->conflicts) encode_conflict(problem, conditions, *package, rule);
    for (const ConflictRule& rule : package->recipe->requirements) {
      encode_own_requirement(problem, conditions, *package, rule);
    }
    for (const Spec* when : conditions_to_resolve(*package->recipe)) {
      package->conditions[when->str()] = conditions.matches(*package, *when);
    }
  }
  encode_graph(problem, conditions);
}

}  // namespace cairn
