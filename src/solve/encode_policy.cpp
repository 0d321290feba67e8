#include <algorithm>

#include "site/policy.hpp"
#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

using PolicyKind = PolicyRule::Kind;

/// One of the policies that speak of a package: its own, or that for all.
class PolicyEncoder {
 public:
  PolicyEncoder(Problem& problem, Conditions& conditions, Candidate& package, bool for_all)
      : problem_(problem), conditions_(conditions), package_(package), for_all_(for_all) {}

  void require(const Spec& written) {
    const Spec spec = asked_of_package(written);
    const bool is_named = !written.root.name.empty() && !for_all_;
    Rule rule{.origin = Rule::Origin::site,
              .place = written.place,
              .text = "requires " + (is_named ? written : spec).str(),
              .asks = spec.root};
    if (const auto error = plain_mismatch(package_, spec.root)) rule.headline = error->what();
    if (const std::string& named = written.root.name; is_named && !provider_named(named)) {
      rule.headline =
          package_.is_virtual()
              ? fmt::format("{} must be {}, and no recipe of that name provides it", package_.name, named)
              : fmt::format("the site requires {} to be {}, which is another package", package_.name, named);
    }
    problem_.formula.imply({problem_.state(std::move(rule)), subject()}, meets(written));
  }

  void prefer(const Spec& spec) {
    for (const PackageSpec& aspect : aspects_of(applicable_part(package_, spec.root))) {
      // Dependencies inherit these two from the roots, so that a request can overrule the site for the whole plan.
      if (for_all_ && (aspect.compiler || !aspect.target.empty())) continue;
      package_.site_preferences.push_back(conditions_.matches(package_, aspect, Conditions::Families::exact));
    }
  }

  void add(const PolicyRule& rule) {
    Formula& formula = problem_.formula;
    const Literal applies = formula.all_of({subject(), conditions_.matches(package_, rule.when)});
    if (applies == never) return;
    Literals met;
    for (const Spec& choice : rule.choices) {
      // For all packages, a conflict with a variant that this one lacks must not become a conflict with nothing.
      const bool is_whole = rule.kind == PolicyKind::none_of && choice.root.name.empty();
      met.push_back(is_whole ? conditions_.matches(package_, choice) : meets(choice));
      if (rule.kind == PolicyKind::none_of || rule.when.str().empty()) continue;
      package_.site_preferences.push_back(formula.any_of({-applies, met.back()}));
      if (!choice.root.flags.empty()) package_.site_flags.push_back({&choice, formula.all_of({applies, met.back()})});
    }
    if (rule.kind == PolicyKind::preferably) return;

    const Literal in_force = problem_.state({.origin = Rule::Origin::site, .place = rule.place, .text = text_of(rule)});
    formula.imply({in_force, applies}, rule.kind == PolicyKind::none_of ? -formula.any_of(met) : formula.any_of(met));
    if (rule.kind != PolicyKind::one_of) return;
    // A choice that says nothing about this package holds beside any other.
    std::erase(met, package_.present);
    for (size_t first = 0; first < met.size(); ++first) {
      for (size_t second = 0; second < first; ++second) formula.imply({in_force, applies, met[first]}, -met[second]);
    }
  }

 private:
  /// What is said of all packages does not bind an external.
  Literal subject() const { return for_all_ ? package_.built : package_.present; }

  const Link* provider_named(const std::string& name) const {
    const auto link = std::ranges::find_if(package_.links, [&](const Link& it) { return it.to->name == name; });
    return package_.is_virtual() && link != package_.links.end() ? &*link : nullptr;
  }

  Spec asked_of_package(Spec spec) const {
    spec.root.amdgpu_target.clear();
    if (for_all_) spec.root = applicable_part(package_, spec.root);
    spec.root.name = package_.name;
    return spec;
  }

  /// Under a virtual package, a spec may name the provider.
  Literal meets(const Spec& written) {
    const Spec spec = asked_of_package(written);
    if (written.root.name.empty() || for_all_) return conditions_.matches(package_, spec, Conditions::Families::exact);
    const Link* provider = provider_named(written.root.name);
    if (!provider) return never;
    return problem_.formula.all_of(
        {provider->active, conditions_.matches(*provider->to, spec, Conditions::Families::exact)});
  }

  std::string text_of(const PolicyRule& rule) const {
    std::string verb = rule.kind == PolicyKind::none_of ? "excludes" : "requires";
    if (rule.kind == PolicyKind::one_of && rule.choices.size() > 1) verb += " exactly one of";
    const Strings choices = texts_of(rule.choices, [&](const Spec& choice) {
      return choice.root.name.empty() ? attached(package_.name, choice.str()) : choice.str();
    });
    return qualified(verb + " " + join(choices, " or "), rule.when, rule.message);
  }

  Problem& problem_;
  Conditions& conditions_;
  Candidate& package_;
  bool for_all_;
};

}  // namespace

void encode_policy(Problem& problem, Conditions& conditions, Candidate& package) {
  const PackagePolicy& own = policy_of(problem.question.site, package.name);
  PolicyEncoder for_it(problem, conditions, package, false);
  for (const Spec& spec : own.require) for_it.require(spec);
  for (const PolicyRule& rule : own.rules) for_it.add(rule);
  if (!package.recipe) return;
  for (const Spec& spec : own.prefer) for_it.prefer(spec);

  const PackagePolicy& everywhere = policy_of(problem.question.site, "all");
  PolicyEncoder for_all(problem, conditions, package, true);
  // As in Spack, a package's own requirements replace those for all.
  const auto is_requirement = [](const PolicyRule& rule) {
    return rule.kind == PolicyKind::any_of || rule.kind == PolicyKind::one_of;
  };
  const bool has_its_own = !own.require.empty() || std::ranges::any_of(own.rules, is_requirement);
  for (const Spec& spec : has_its_own ? std::vector<Spec>() : everywhere.require) for_all.require(spec);
  for (const PolicyRule& rule : everywhere.rules) {
    if (rule.binds_all || !has_its_own || !is_requirement(rule)) for_all.add(rule);
  }
  for (const Spec& spec : everywhere.prefer) for_all.prefer(spec);
}

}  // namespace cairn
