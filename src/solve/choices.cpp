#include <algorithm>
#include <functional>

#include "site/policy.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

template <typename Value>
Alternatives<Value> choice_among(Formula& formula, Literal guard, const std::vector<Value>& values) {
  const Literals literals = formula.one_of(guard, values.size());
  Alternatives<Value> alternatives;
  for (size_t index = 0; index < values.size(); ++index) alternatives.push_back({values[index], literals[index]});
  return alternatives;
}

/// The first is the one that the request most likely ends up with.
std::vector<const Compiler*> compilers_in_play(const Problem& problem, const SiteDefaults& defaults) {
  std::vector<const Compiler*> compilers = defaults.compilers;
  if (compilers.empty()) {
    throw failure("no compiler was found on PATH, and none is declared")
        .with_hint("load a compiler's module, or declare one in a file given to --config");
  }
  if (const PackageSpec* asked = problem.candidates.front()->requested(&PackageSpec::compiler)) {
    std::stable_partition(compilers.begin(), compilers.end(),
                          [&](const Compiler* c) { return is_described_by(*c, *asked->compiler); });
  }
  return compilers;
}

/// Those that anybody names, and all that they can be lowered to. The first is the likely one.
std::vector<const CpuTarget*> targets_in_play(const Problem& problem, const SiteDefaults& defaults) {
  const Question& question = problem.question;
  std::vector<const CpuTarget*> targets;
  const auto add = [&](const CpuTarget& target) {
    if (std::ranges::find(targets, &target) == targets.end()) targets.push_back(&target);
  };
  const auto add_named = [&](const std::string& range, const Place& place) {
    try {
      for (const CpuTarget* target : targets_named_in(range)) add(*target);
    } catch (const Error& error) {
      throw error.at(place);
    }
  };

  for (const Term& term : question.terms.list) add_named(term.asks.target, term.place);
  add(*defaults.target);
  for (const auto& [name, package] : question.terms.pinned) add(cpu_target_named(package.target));
  const auto add_wished = [&](const std::string& name) {
    for (const Spec* wish : preferences_for(question.site, name)) add_named(wish->root.target, wish->place);
    for (const PolicyRule& rule : policy_of(question.site, name).rules) {
      for (const Spec& choice : rule.choices) add_named(choice.root.target, choice.place);
    }
  };
  add_wished("all");
  for (const Candidate* package : problem.candidates) {
    add_wished(package->name);
    for (const External& external : policy_of(question.site, package->name).externals) {
      add_named(external.spec.root.target, external.spec.place);
    }
    for (const Link& link : package->links) {
      if (link.rule) add_named(link.rule->spec.root.target, link.rule->place);
    }
  }

  for (const CpuTarget* named : std::vector(targets)) {
    for (const std::string& ancestor : named->ancestors) add(cpu_target_named(ancestor));
  }
  // With a second family to choose from, the rule that settles the family shows up in explanations.
  for (const CpuTarget& target : cpu_targets()) {
    if (target.name == target.family) add(target);
  }
  return targets;
}

void lay_out_origins(Formula& formula, Candidate& package, const std::vector<External>& externals) {
  std::vector<const External*> origins;
  origins.reserve(externals.size() + 1);
  for (const External& external : externals) origins.push_back(&external);
  std::ranges::stable_sort(origins, std::greater{}, [](const External* e) { return e->spec.root.versions.single(); });
  origins.push_back(nullptr);
  package.externals = choice_among(formula, package.present, origins);
  package.built = package.externals.back().taken;
  package.externals.pop_back();
}

std::vector<InstalledPackage> installed_as(const Question& question, const Candidate& package) {
  std::vector<InstalledPackage> found;
  const Request& request = question.request;
  if (request.installed.named && !request.fresh) found = request.installed.named(package.name);
  if (const auto pin = question.terms.pinned.find(package.name); pin != question.terms.pinned.end()) {
    if (std::ranges::count(found, pin->second.hash, &InstalledPackage::hash) == 0) found.push_back(pin->second);
  }

  const auto departures = [&](const InstalledPackage& installed) {
    return std::ranges::count_if(package.recipe->variants, [&](const VariantRule& rule) {
      const auto values = installed.variants.find(rule.name);
      return values != installed.variants.end() && values->second != rule.defaults;
    });
  };
  std::ranges::sort(found, [&](const InstalledPackage& a, const InstalledPackage& b) {
    if (a.version != b.version) return a.version > b.version;
    return std::make_tuple(departures(a), a.hash) < std::make_tuple(departures(b), b.hash);
  });
  return found;
}

void lay_out_installed(Problem& problem, Candidate& package) {
  const std::vector<InstalledPackage> found = installed_as(problem.question, package);
  if (!found.empty()) package.installed = choice_among(problem.formula, problem.formula.variable(true), found);
}

void lay_out_versions(Formula& formula, Candidate& package) {
  std::vector<Version> versions;
  for (const VersionRule& rule : package.recipe->versions) versions.push_back(rule.version);
  std::stable_partition(versions.begin(), versions.end(),
                        [&](const Version& v) { return package.recipe->find_version(v)->untested.empty(); });
  for (const auto& external : package.externals) {
    const std::optional<Version> version = external.value->spec.root.versions.single();
    if (!version) throw malformed("an external needs exactly one version").at(external.value->spec.place);
    if (std::ranges::find(versions, *version) == versions.end()) versions.push_back(*version);
  }
  package.versions = choice_among(formula, package.present, versions);
  std::ranges::sort(package.versions, std::greater{}, &Alternative<Version>::value);

  for (const auto& version : package.versions) {
    if (!package.recipe->find_version(version.value)) formula.imply({version.taken}, -package.built);
  }
}

VariantChoice variant_choice(Formula& formula, const Candidate& package, const VariantRule& rule) {
  VariantChoice choice{.rule = &rule, .exists = rule.when.str().empty() ? package.present : formula.variable(true)};
  Strings values = rule.kind == VariantRule::Kind::boolean ? Strings{"false", "true"} : rule.values();
  std::stable_partition(values.begin(), values.end(),
                        [&](const std::string& value) { return rule.defaults.contains(value); });
  if (rule.kind != VariantRule::Kind::multi) {
    choice.values = choice_among(formula, choice.exists, values);
    return choice;
  }
  for (const std::string& value : values) {
    choice.values.push_back({value, formula.variable(rule.defaults.contains(value))});
    formula.imply({choice.values.back().taken}, choice.exists);
  }
  return choice;
}

}  // namespace

void lay_out_choices(Problem& problem) {
  Formula& formula = problem.formula;
  const SiteDefaults defaults = defaults_of(problem.question.site);
  const std::vector<const Compiler*> compilers = compilers_in_play(problem, defaults);
  const std::vector<const CpuTarget*> targets = targets_in_play(problem, defaults);

  for (Candidate* package : problem.candidates) {
    package->present = package->is_root ? always : formula.variable();
    if (!package->recipe) {
      if (!package->is_virtual()) continue;
      const Literals providers = formula.one_of(package->present, package->links.size());
      for (size_t index = 0; index < providers.size(); ++index) package->links[index].active = providers[index];
      continue;
    }
    lay_out_origins(formula, *package, policy_of(problem.question.site, package->name).externals);
    lay_out_installed(problem, *package);
    package->compilers = choice_among(formula, package->present, compilers);
    package->targets = choice_among(formula, package->present, targets);
    for (const VariantRule& rule : package->recipe->variants) {
      package->variants.push_back(variant_choice(formula, *package, rule));
    }
    lay_out_versions(formula, *package);
    for (Link& link : package->links) link.active = formula.variable(link.rule && link.rule->optional);
  }
}

}  // namespace cairn
