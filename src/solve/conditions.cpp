#include "solve/conditions.hpp"

#include <algorithm>

#include "site/policy.hpp"

namespace cairn {
namespace {

template <typename Value, typename Test>
Literal one_that_passes(Formula& formula, const Alternatives<Value>& alternatives, Test passes) {
  Literals passing;
  for (const Alternative<Value>& alternative : alternatives) {
    if (passes(alternative.value)) passing.push_back(alternative.taken);
  }
  return formula.any_of(std::move(passing));
}

bool is_in_range(const CpuTarget& target, const std::string& range, Conditions::Families families) {
  if (target.is_within(range)) return true;
  const Strings parts = split(range, ",");
  return families == Conditions::Families::whole && std::ranges::find(parts, target.family) != parts.end();
}

}  // namespace

Literal Conditions::matches(const Candidate& package, const PackageSpec& spec, Families families) {
  if (package.is_virtual()) return provider_matches(package, spec, families);
  // That nothing defines the package is reported if it ends up in the plan.
  if (!package.recipe) return package.present;

  Literals parts;
  const auto need = [&](const auto& alternatives, const auto& test) {
    parts.push_back(one_that_passes(formula_, alternatives, test));
  };
  if (!spec.versions.is_any()) need(package.versions, [&](const Version& v) { return spec.versions.contains(v); });
  for (const Variants* variants : {&spec.variants, &spec.propagated}) {
    for (const auto& [name, values] : *variants) {
      for (const std::string& value : values) parts.push_back(has_value(package, name, value));
    }
  }
  if (spec.compiler) need(package.compilers, [&](const Compiler* c) { return is_described_by(*c, *spec.compiler); });
  if (!spec.target.empty()) {
    need(package.targets, [&](const CpuTarget* target) { return is_in_range(*target, spec.target, families); });
  }
  if (!spec.hash.empty()) {
    need(package.installed, [&](const InstalledPackage& installed) { return installed.hash.starts_with(spec.hash); });
  }
  if (!spec.amdgpu_target.empty()) {
    parts.push_back(package.present);
    for (const GpuTarget& named : parse_gpu_targets(spec.amdgpu_target)) {
      need(package.gpu_targets, [&](const GpuTarget& target) { return target == named || target.bare() == named; });
    }
  }
  return parts.empty() ? package.present : formula_.all_of(std::move(parts));
}

Literal Conditions::matches(const Candidate& package, const Spec& spec, Families families) try {
  Literals parts = {matches(package, spec.root, families)};
  for (const PackageSpec& part : spec.dependencies) {
    const Candidate* dependency = problem_.find(part.name);
    if (!dependency) return never;
    parts.push_back(leads(package, *dependency));
    parts.push_back(matches(*dependency, part, families));
  }
  return formula_.all_of(std::move(parts));
} catch (const Error& error) {
  throw error.at(spec.place);
}

/// The versions are the virtual package's own; all else is said of its provider.
Literal Conditions::provider_matches(const Candidate& package, const PackageSpec& spec, Families families) {
  PackageSpec rest = spec;
  rest.versions = {};
  Literals options;
  for (const Link& link : package.links) {
    Literals offers;
    for (const ProvidesRule& rule : link.to->recipe->provides) {
      if (rule.spec.root.name != package.name || !rule.spec.root.versions.intersects(spec.versions)) continue;
      offers.push_back(spec.versions.is_any() ? always : matches(*link.to, rule.when));
    }
    options.push_back(formula_.all_of({link.active, formula_.any_of(offers), matches(*link.to, rest, families)}));
  }
  return formula_.any_of(std::move(options));
}

Literal Conditions::has_value(const Candidate& package, const std::string& variant, const std::string& value) {
  const VariantChoice* choice = package.find_variant(variant);
  if (choice && value == "none" && choice->rule->kind == VariantRule::Kind::multi) {
    const Literal any = one_that_passes(formula_, choice->values, [](const std::string& v) { return v != "none"; });
    return formula_.all_of({choice->exists, -any});
  }
  const auto is_it = [&](const std::string& known) { return known == value; };
  const Literal own = choice ? one_that_passes(formula_, choice->values, is_it) : never;
  return own != never ? own : formula_.any_of(package.externals_with(variant, value));
}

Literal Conditions::leads(const Candidate& top, const Candidate& bottom) {
  if (top.is_root && !bottom.is_root && problem_.question.terms.roots.size() == 1) return bottom.present;
  if (!dependents_of(bottom).contains(&top)) return never;
  if (const auto known = chains_.find({&top, &bottom}); known != chains_.end()) return known->second;

  // The literal comes before its definition, which may lead back to it.
  const Literal chain = chains_[{&top, &bottom}] = formula_.variable();
  Literals ways;
  for (const Link& link : top.links) {
    ways.push_back(link.to == &bottom ? link.active : formula_.all_of({link.active, leads(*link.to, bottom)}));
  }
  const Literal any_way = formula_.any_of(std::move(ways));
  formula_.imply({chain}, any_way);
  formula_.imply({any_way}, chain);
  return chain;
}

const std::set<const Candidate*>& Conditions::dependents_of(const Candidate& bottom) {
  const auto [entry, is_new] = dependents_.try_emplace(&bottom);
  std::vector<const Candidate*> pending;
  if (is_new) pending.push_back(&bottom);
  while (!pending.empty()) {
    const Candidate* package = pending.back();
    pending.pop_back();
    for (const Candidate* dependent : package->dependents) {
      if (entry->second.insert(dependent).second) pending.push_back(dependent);
    }
  }
  return entry->second;
}

}  // namespace cairn
