#include <algorithm>

#include "site/policy.hpp"
#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

/// The policy that has the last word on whether the package may be built: its own, a virtual one's, or that of all.
const PackagePolicy& building_policy(const Site& site, const Candidate& package) {
  Strings names = {package.name};
  for (const ProvidesRule& rule : package.recipe->provides) names.push_back(rule.spec.root.name);
  for (const std::string& name : names) {
    const PackagePolicy& policy = policy_of(site, name);
    if (!policy.buildable || !policy.buildable_place.file.empty()) return policy;
  }
  return policy_of(site, "all");
}

/// Tells whether the package may be built.
bool encode_buildable(Problem& problem, const Candidate& package) {
  const PackagePolicy& policy = building_policy(problem.question.site, package);
  if (policy.buildable && !package.recipe->external_only) return true;

  Rule rule{.origin = Rule::Origin::site, .place = policy.buildable_place, .text = package.name + " is not buildable"};
  if (package.recipe->external_only) {
    rule = {.place = package.recipe->place, .text = package.name + " can only be an external"};
  }
  rule.headline = fmt::format("{} cannot be built, and {}", package.name,
                              package.externals.empty() ? "no external is declared" : "no declared external fits");
  if (const auto& unread = policy_of(problem.question.site, package.name).unread_externals; !unread.empty()) {
    rule.offer = fmt::format("correct the external at {}: {}", unread.front().place().str(), unread.front().what());
  } else if (package.externals.empty()) {
    rule.offer = fmt::format(
        "declare it in a file given to --config, or let 'cairn externals' look for it:\n"
        "  [packages.{0}]\n"
        "  externals = [{{ spec = \"{0}@VERSION\", prefix = \"/path/to/{0}\" }}]",
        package.name);
  } else {
    rule.advice = fmt::format("declare another external {} in a file given to --config", package.name);
  }
  const Literal in_force = problem.state(std::move(rule));
  problem.formula.imply({in_force}, -package.built);
  return in_force == never;
}

/// A variant that a declaration leaves out has its default, unless there is no way but to trust the external.
void encode_external(Problem& problem, Conditions& conditions, const Candidate& package,
                     const Alternative<const External*>& external, bool may_build) {
  const Spec& spec = external.value->spec;
  PackageSpec facts = applicable_part(package, spec.root);
  if (facts.compiler && plain_mismatch(package, {.compiler = facts.compiler})) facts.compiler.reset();
  facts.versions = VersionSet::exactly(facts.versions.single().value_or(Version()));
  const Variants declared = std::exchange(facts.variants, {});

  const Literal rule = problem.state(
      {.origin = Rule::Origin::machine, .place = spec.place, .text = "declares " + external.value->str()});
  problem.formula.imply({rule, external.taken}, conditions.matches(package, facts, Conditions::Families::exact));
  for (const VariantChoice& choice : package.variants) {
    auto stated = declared.find(choice.rule->name);
    // A variant with one value has to have one of the recipe's.
    const auto is_stated = [&](const auto& value) { return stated->second.contains(value.value); };
    if (stated != declared.end() && choice.rule->kind != VariantRule::Kind::multi &&
        std::ranges::none_of(choice.values, is_stated)) {
      stated = declared.end();
    }
    for (const auto& value : choice.values) {
      const bool is_default = choice.rule->defaults.contains(value.value);
      if (stated != declared.end()) {
        const Literal fact = stated->second.contains(value.value) ? value.taken : -value.taken;
        problem.formula.imply({rule, external.taken, choice.exists}, fact);
      } else if (may_build && !is_default && value.value != "false") {
        problem.formula.imply({rule, external.taken}, -value.taken);
      }
    }
  }
}

void encode_unavailable(Problem& problem, Conditions& conditions, const Unavailable& entry) {
  const std::string& name = entry.feature.root.name;
  const std::string where = entry.when.str().empty() ? "" : " where " + entry.when.str();
  const Literal rule = problem.state({
      .origin = Rule::Origin::site,
      .place = entry.feature.place,
      .text = entry.feature.str() + " is unavailable" + where + (entry.reason.empty() ? "" : ": " + entry.reason),
      .headline = fmt::format("this site does not offer {}{}", entry.feature.str(), where),
  });
  for (const Candidate* package : problem.candidates) {
    if (name.empty() ? !package->recipe : name != package->name) continue;
    const Literal wanted = conditions.matches(*package, entry.feature);
    if (wanted != never) problem.formula.imply({rule, wanted}, -conditions.matches(*package, entry.when));
  }
}

/// Every package has the same alternatives for its compiler, and for its target.
void encode_compiler_limits(Problem& problem, const Candidate& example) {
  for (size_t c = 0; c < example.compilers.size(); ++c) {
    const Compiler& compiler = *example.compilers[c].value;
    for (size_t t = 0; t < example.targets.size(); ++t) {
      const CpuTarget& target = *example.targets[t].value;
      if (target.flags_for(compiler.name, compiler.version)) continue;
      const Literal rule = problem.state({
          .origin = Rule::Origin::machine,
          .place = {compiler.cc.string()},
          .text = fmt::format("{} is too old for {}; the best it can do is {}", compiler.str(), target.name,
                              target.best_for(compiler.name, compiler.version).name),
          .headline = fmt::format("{} cannot build for {}", compiler.str(), target.name),
      });
      for (const Candidate* package : problem.candidates) {
        if (!package->recipe) continue;
        problem.formula.imply({rule, package->built, package->compilers[c].taken}, -package->targets[t].taken);
      }
    }
  }
}

void encode_architecture(Problem& problem, const Candidate& example) {
  std::map<std::string, Literal> families;
  for (const auto& target : example.targets) families[target.value->family] = never;
  Literals options = problem.formula.one_of(always, families.size());
  for (auto& family : families) {
    family.second = options.back();
    options.pop_back();
  }

  const std::vector<Term>& terms = problem.question.terms.list;
  const bool is_asked =
      std::ranges::any_of(terms, [](const Term& term) { return !term.asks.target.empty() || !term.asks.hash.empty(); });
  const SiteDefaults defaults = defaults_of(problem.question.site);
  Rule rule{.origin = Rule::Origin::machine, .place = {"cairn"}, .text = "one plan is for one CPU family"};
  if (!is_asked) {
    rule.place = defaults.target_preference ? defaults.target_preference->place : Place{"this host"};
    rule.text = "target=" + defaults.target->name;
    problem.formula.require_any({families.at(defaults.target->family)});
  }
  const Literal in_force = problem.state(std::move(rule));
  for (const Candidate* package : problem.candidates) {
    for (const auto& target : package->targets) {
      problem.formula.imply({in_force, target.taken}, families.at(target.value->family));
    }
  }
}

}  // namespace

void encode_site(Problem& problem, Conditions& conditions) {
  const Site& site = problem.question.site;
  for (Candidate* package : problem.candidates) {
    encode_policy(problem, conditions, *package);
    if (!package->recipe) continue;
    const bool may_build = encode_buildable(problem, *package);
    for (const auto& external : package->externals) encode_external(problem, conditions, *package, external, may_build);
  }
  for (const Unavailable& entry : site.unavailable) encode_unavailable(problem, conditions, entry);

  const Candidate& example = **std::ranges::find_if(problem.candidates, &Candidate::recipe);
  encode_compiler_limits(problem, example);
  encode_architecture(problem, example);
}

}  // namespace cairn
