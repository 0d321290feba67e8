#include <algorithm>

#include "site/policy.hpp"
#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

/// What is left of `spec` without the parts that the package has no choice about.
PackageSpec applicable_part(const Candidate& package, PackageSpec spec) {
  std::erase_if(spec.variants, [&](const auto& v) { return plain_mismatch(package, {.variants = {v}}).has_value(); });
  spec.amdgpu_target.clear();
  return spec;
}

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
  if (package.externals.empty()) {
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

  const Literal rule =
      problem.state({.origin = Rule::Origin::machine,
                     .place = spec.place,
                     .text = fmt::format("declares {} at {}", spec.str(), external.value->prefix.string())});
  problem.formula.imply({rule, external.taken}, conditions.matches(package, facts, Conditions::Families::exact));
  for (const VariantChoice& choice : package.variants) {
    const auto stated = declared.find(choice.rule->name);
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

void encode_requirement(Problem& problem, Conditions& conditions, const Candidate& package, const Spec& written,
                        bool for_all) {
  Spec spec = written;
  spec.root.amdgpu_target.clear();
  if (for_all) spec.root = applicable_part(package, spec.root);
  spec.root.name = package.name;
  Rule rule{.origin = Rule::Origin::site, .place = written.place, .text = "requires " + spec.str(), .asks = spec.root};
  if (const auto error = plain_mismatch(package, spec.root)) rule.headline = error->what();

  const std::string& named = written.root.name;
  const auto link = std::ranges::find_if(package.links, [&](const Link& it) { return it.to->name == named; });
  const Candidate* provider = package.is_virtual() && link != package.links.end() ? link->to : nullptr;
  const bool names_another = !named.empty() && !provider && !for_all;
  if (!named.empty() && !for_all) rule.text = "requires " + written.str();
  if (names_another) {
    rule.headline = package.is_virtual()
                        ? fmt::format("{} must be {}, and no recipe of that name provides it", package.name, named)
                        : fmt::format("the site requires {} to be {}, which is another package", package.name, named);
  }

  const Literal in_force = problem.state(std::move(rule));
  if (provider || names_another) problem.formula.imply({in_force, package.present}, provider ? link->active : never);
  problem.formula.imply({in_force, for_all ? package.built : package.present},
                        conditions.matches(provider ? *provider : package, spec, Conditions::Families::exact));
}

void encode_preferences(Conditions& conditions, Candidate& package, const PackagePolicy& policy, bool for_all) {
  for (const Spec& spec : policy.prefer) {
    for (const PackageSpec& aspect : aspects_of(applicable_part(package, spec.root))) {
      // Dependencies inherit these two from the roots, so that a request can overrule the site for the whole plan.
      if (for_all && (aspect.compiler || !aspect.target.empty())) continue;
      package.site_preferences.push_back(conditions.matches(package, aspect, Conditions::Families::exact));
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
  const PackagePolicy& everywhere = policy_of(site, "all");
  for (Candidate* package : problem.candidates) {
    const PackagePolicy& own = policy_of(site, package->name);
    for (const Spec& spec : own.require) encode_requirement(problem, conditions, *package, spec, false);
    if (!package->recipe) continue;
    // As in Spack, a package's own requirements replace those for all.
    if (own.require.empty()) {
      for (const Spec& spec : everywhere.require) encode_requirement(problem, conditions, *package, spec, true);
    }
    encode_preferences(conditions, *package, own, false);
    encode_preferences(conditions, *package, everywhere, true);
    const bool may_build = encode_buildable(problem, *package);
    for (const auto& external : package->externals) encode_external(problem, conditions, *package, external, may_build);
  }
  for (const Unavailable& entry : site.unavailable) encode_unavailable(problem, conditions, entry);

  const Candidate& example = **std::ranges::find_if(problem.candidates, &Candidate::recipe);
  encode_compiler_limits(problem, example);
  encode_architecture(problem, example);
}

}  // namespace cairn
