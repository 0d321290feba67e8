#include <algorithm>

#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

/// Gives the literal that holds where the value is on offer.
Literal encode_availability(Problem& problem, Conditions& conditions, const Candidate& package,
                            const VariantRule& variant, const Alternative<std::string>& value) {
  const auto feature = std::ranges::find(variant.features, value.value, &FeatureRule::value);
  if (feature == variant.features.end() || !feature->available) return always;
  const std::string label = variant.label(*feature);
  const Literal available = conditions.matches(package, *feature->available);
  const Literal rule = problem.state({
      .place = feature->place,
      .text = qualified(label + " is available only", *feature->available, feature->reason),
      .headline = attached(package.name, label) + " is not available here",
  });
  problem.formula.imply({rule, value.taken}, available);
  return available;
}

/// Holds where the request, the site or an edge that leads to the package has a say in the variant.
Literal is_spoken_for(Problem& problem, const Candidate& package, const std::string& variant) {
  const auto names_it = [&](const PackageSpec& spec) {
    return spec.variants.contains(variant) || spec.propagated.contains(variant);
  };
  const Question& question = problem.question;
  // On any package of the request, since `forward` ties it to the variant of that name in others.
  if (std::ranges::any_of(question.terms.list, names_it, &Term::asks) || question.terms.pinned.contains(package.name))
    return always;
  for (const auto& [name, policy] : question.site.packages) {
    if (std::ranges::any_of(policy.require, names_it, &Spec::root) ||
        std::ranges::any_of(policy.prefer, names_it, &Spec::root))
      return always;
    for (const PolicyRule& rule : policy.rules) {
      if (std::ranges::any_of(rule.choices, names_it, &Spec::root)) return always;
    }
  }

  Literals says = {-package.built};
  for (const Candidate* dependent : package.dependents) {
    for (const Link& link : dependent->links) {
      if (link.to != &package || !link.rule) continue;
      if (names_it(link.rule->spec.root) || std::ranges::count(link.rule->forward, variant) > 0)
        says.push_back(link.active);
    }
  }
  return problem.formula.any_of(std::move(says));
}

void encode_stickiness(Problem& problem, const Candidate& package, const VariantChoice& choice) {
  const VariantRule& variant = *choice.rule;
  const std::string defaults = PackageSpec{.variants = {{variant.name, variant.defaults}}}.str();
  const Literal rule =
      problem.state({.place = variant.place, .text = defaults + " holds unless something else is asked for"});
  const Literal spoken_for = is_spoken_for(problem, package, variant.name);
  for (const auto& value : choice.values) {
    const bool is_default = variant.defaults.contains(value.value);
    problem.formula.imply({rule, choice.exists, -spoken_for}, is_default ? value.taken : -value.taken);
  }
}

void encode_variant(Problem& problem, Conditions& conditions, const Candidate& package, VariantChoice& choice) {
  Formula& formula = problem.formula;
  const VariantRule& variant = *choice.rule;
  if (choice.exists != package.present) {
    const Literal applies = conditions.matches(package, variant.when);
    const Literal rule = problem.state({
        .place = variant.place,
        .text = qualified(fmt::format("the variant '{}' exists only", variant.name), variant.when, ""),
        .headline = fmt::format("{} has no variant '{}' here", package.name, variant.name),
    });
    formula.imply({applies}, choice.exists);
    formula.imply({choice.exists}, package.present);
    formula.imply({rule, choice.exists}, applies);
  }

  if (variant.sticky) encode_stickiness(problem, package, choice);

  // Values that a request lists take the place of the defaults.
  const bool is_listed = std::ranges::any_of(package.terms, [&](const Term* term) {
    return term->asks.variants.contains(variant.name) || term->asks.propagated.contains(variant.name);
  });
  for (const auto& value : choice.values) {
    const Literal available = encode_availability(problem, conditions, package, variant, value);
    if (variant.defaults.contains(value.value) && !is_listed) {
      choice.keeps_defaults.push_back(formula.any_of({value.taken, -choice.exists, -available}));
    } else if (variant.kind == VariantRule::Kind::multi) {
      choice.keeps_defaults.push_back(-value.taken);
    }
  }
}

}  // namespace

void encode_variants(Problem& problem, Conditions& conditions) {
  for (Candidate* package : problem.candidates) {
    for (VariantChoice& choice : package->variants) encode_variant(problem, conditions, *package, choice);
  }
}

}  // namespace cairn
