#include <algorithm>

#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

void require_known_package(const Problem& problem, const std::string& name) {
  const Catalog& catalog = problem.question.catalog;
  const Candidate* package = problem.find(name);
  if (package ? package->recipe || package->is_virtual() : catalog.find(name) || !catalog.providers(name).empty())
    return;
  throw catalog.unknown(name);
}

bool is_overridden(const Candidate& package, const std::string& variant) {
  return std::ranges::any_of(package.terms, [&](const Term* d) { return d->asks.variants.contains(variant); });
}

/// `++x` goes to `top` and each dependency that has such a variant, unless the request sets it there.
void encode_propagation(Problem& problem, Conditions& conditions, Candidate& top, const Term& term, Literal rule) {
  const std::string& variant = term.asks.propagated.begin()->first;
  const PackageSpec asks{.variants = term.asks.propagated};
  Strings known;
  bool applies = false;
  for (const Candidate* package : reachable_from(top)) {
    for (const VariantChoice& choice : package->variants) known.push_back(choice.rule->name);
    const VariantChoice* choice = package->find_variant(variant);
    if (!choice || plain_mismatch(*package, asks)) continue;
    applies = true;
    if (is_overridden(*package, variant)) continue;
    const Literal reached = package == &top ? always : conditions.leads(top, *package);
    problem.formula.imply({rule, reached, choice->exists}, conditions.matches(*package, asks));
  }
  if (applies) return;
  throw failure("neither {} nor any of its dependencies accepts {}", top.name, asks.str())
      .with_hint(std::ranges::count(known, variant) > 0 ? "" : suggestion(variant, known));
}

void encode_term(Problem& problem, Conditions& conditions, const Term& term) {
  require_known_package(problem, term.asks.name);
  const Candidate& root = *problem.find(term.root);
  Candidate* package = problem.find(term.asks.name);
  const Literal reached = !package ? never : package == &root ? always : conditions.leads(root, *package);

  Rule rule = term.rule();
  if (reached == never) rule.headline = fmt::format("{} does not depend on {}", root.name, term.asks.name);
  if (const auto error = package ? plain_mismatch(*package, term.asks) : std::nullopt) throw Error(*error);
  const Literal in_force = problem.state(std::move(rule));
  problem.formula.imply({in_force}, reached);
  if (!package) return;

  if (!term.asks.propagated.empty()) {
    encode_propagation(problem, conditions, *package, term, in_force);
  } else if (term.asks.amdgpu_target.empty()) {
    problem.formula.imply({in_force}, conditions.matches(*package, term.asks, Conditions::Families::exact));
  }
}

void encode_checkouts(Problem& problem) {
  for (const auto& [name, source] : problem.question.request.checkouts) {
    require_known_package(problem, name);
    const Candidate* package = problem.find(name);
    const bool is_real = package && package->recipe;
    const Literal rule = problem.state({.origin = Rule::Origin::machine,
                                        .place = {"command line"},
                                        .text = fmt::format("--source {}={}", name, source.location),
                                        .headline = fmt::format("the plan does not build {}", name),
                                        .advice = fmt::format("drop --source {}", name)});
    problem.formula.imply({rule}, is_real ? package->built : never);
  }
}

/// What runs a root must run all that it loads, also where another root has brought that in.
void encode_target_ceiling(Problem& problem, Conditions& conditions, const Candidate& root) {
  if (root.is_virtual()) {
    for (const Link& provider : root.links) encode_target_ceiling(problem, conditions, *provider.to);
    return;
  }
  const Literal rule =
      problem.state({.origin = Rule::Origin::machine,
                     .place = {"cairn"},
                     .text = fmt::format("no dependency of {0} may need a newer CPU than {0}", root.name)});
  // Every package has the same alternatives. Each of these holds if the root's CPU runs code for that one.
  Literals runs;
  for (const auto& target : root.targets) {
    Literals able = {-root.built};
    for (const auto& own : root.targets) {
      if (own.value->runs_code_for(target.value->name)) able.push_back(own.taken);
    }
    runs.push_back(problem.formula.any_of(std::move(able)));
  }
  for (const Candidate* package : problem.candidates) {
    const Literal reached = package == &root || !package->recipe ? never : conditions.leads(root, *package);
    for (size_t index = 0; reached != never && index < runs.size(); ++index) {
      problem.formula.imply({rule, reached, package->built, package->targets[index].taken}, runs[index]);
    }
  }
}

}  // namespace

void encode_request(Problem& problem, Conditions& conditions) {
  const Terms& terms = problem.question.terms;
  for (const std::string& root : terms.roots) require_known_package(problem, root);
  for (const Term& term : terms.list) {
    try {
      encode_term(problem, conditions, term);
    } catch (const Error& error) {
      throw error.at(term.place);
    }
  }
  encode_checkouts(problem);
  for (const std::string& root : terms.roots) encode_target_ceiling(problem, conditions, *problem.find(root));
}

}  // namespace cairn
