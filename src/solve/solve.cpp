#include "solve/solve.hpp"

#include <algorithm>

#include "site/policy.hpp"
#include "solve/policy_check.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

/// The choices that a rule narrows, each in words that fit "no ... satisfies".
Strings choices_narrowed_by(const Rule& rule) {
  const PackageSpec& asks = rule.asks;
  Strings choices;
  if (!asks.versions.is_any()) choices.push_back("version of " + asks.name);
  for (const auto& variant : asks.variants) {
    choices.push_back(fmt::format("setting of the variant '{}' of {}", variant.first, asks.name));
  }
  if (asks.compiler) choices.push_back("compiler for " + asks.name);
  if (!asks.target.empty()) choices.push_back("CPU target for " + asks.name);
  return choices;
}

std::string headline_for(const Contradiction& rules, const Strings& roots) {
  if (const Contradiction limits = gpu_limits_in(rules); limits.size() > 1) {
    const PackageSpec& first = limits.front().asks;
    const bool is_one_package =
        std::ranges::all_of(limits, [&](const Rule& rule) { return rule.asks.name == first.name; });
    return fmt::format("no {} that fits the request can build for {}",
                       is_one_package ? first.name : "choice of packages", first.amdgpu_target);
  }
  for (const Rule& rule : rules) {
    if (!rule.headline.empty()) return rule.headline;
  }
  std::map<std::string, int> claims;
  std::string contested;
  for (const Rule& rule : rules) {
    for (const std::string& choice : choices_narrowed_by(rule)) {
      if (++claims[choice] > 1) contested = choice;
    }
  }
  if (contested.empty()) return fmt::format("no plan for {} keeps all these rules", join(roots, ", "));
  const int count = claims[contested];
  return fmt::format("no {} satisfies {} requirements", contested, count == 2 ? "both" : fmt::format("all {}", count));
}

Conflict worded(const Question& question, Contradiction rules) {
  std::stable_partition(rules.begin(), rules.end(),
                        [](const Rule& rule) { return rule.origin == Rule::Origin::request; });
  Conflict conflict{.headline = headline_for(rules, question.terms.roots), .hint = find_remedy(question, rules)};
  for (const Rule& rule : rules) {
    conflict.rules.push_back({rule.place, rule.text});
    if (conflict.hint.empty()) conflict.hint = rule.advice;
    if (!rule.offer.empty()) conflict.hint += (conflict.hint.empty() ? "" : ", or else ") + rule.offer;
  }
  return conflict;
}

/// Messages speak of a package by our name, which the user may never have seen.
Strings renamings_in(const Request& request, const Catalog& catalog) {
  Strings renamings;
  for (const Spec& spec : request.specs) {
    for (const PackageSpec& part : followed_by({spec.root}, spec.dependencies)) {
      const std::string own = part.name.empty() ? "" : catalog.own_name(part.name);
      if (own != part.name) renamings.push_back(fmt::format("Spack's '{}' is '{}' here", part.name, own));
    }
  }
  return renamings;
}

std::variant<Plan, Conflict> best_plan(const Request& request, const Catalog& catalog, const Site& site) {
  const Question question{request, catalog, site, terms_of(request, catalog, site)};
  if (question.terms.roots.empty()) throw malformed("the request names no package");
  // Without them, a conflict would blame what the missing entries were to supply.
  for (const std::string& name : followed_by(question.terms.roots, {"all"})) {
    if (const PackagePolicy& policy = policy_of(site, name); !policy.refusals.empty())
      throw Error(policy.refusals.front());
  }
  auto result = answer(question);
  if (Plan* plan = std::get_if<Plan>(&result)) {
    refuse_unhonoured_entries(*plan, site);
    refuse_misspelt_names(*plan, site, catalog);
    return std::move(*plan);
  }
  return worded(question, std::get<Contradiction>(std::move(result)));
}

}  // namespace

std::variant<Plan, Conflict> solve(const Request& request, const Catalog& catalog, const Site& site) {
  const Strings renamings = renamings_in(request, catalog);
  const auto explained = [&](const std::string& hint) {
    return join(hint.empty() ? renamings : followed_by({hint}, renamings), "; ");
  };
  try {
    auto result = best_plan(request, catalog, site);
    if (Plan* plan = std::get_if<Plan>(&result)) append(plan->notes, renamings);
    if (Conflict* conflict = std::get_if<Conflict>(&result)) conflict->hint = explained(conflict->hint);
    return result;
  } catch (const Error& error) {
    throw error.with_hint(explained(error.hint()));
  }
}

}  // namespace cairn
