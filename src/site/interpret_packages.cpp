#include <algorithm>
#include <utility>

#include "recipe/reach.hpp"
#include "recipe/spack_terms.hpp"
#include "site/declarations.hpp"
#include "site/interpretation.hpp"

namespace cairn {
namespace {

void merge_policy(PackagePolicy& policy, const PackagePolicy& more) {
  append(policy.externals, more.externals);
  append(policy.require, more.require);
  append(policy.prefer, more.prefer);
  append(policy.rules, more.rules);
  append(policy.refusals, more.refusals);
  append(policy.unread_externals, more.unread_externals);
  append(policy.changes.fixes, more.changes.fixes);
  append(policy.changes.versions, more.changes.versions);
  if (!policy.buildable_place.file.empty()) return;
  policy.buildable = more.buildable;
  policy.buildable_place = more.buildable_place;
}

void rename_packages(Site& site, const Catalog& catalog) {
  for (const std::string& name : texts_of(site.packages, [](const auto& entry) { return entry.first; })) {
    const std::string own = name == "all" ? name : catalog.own_name(name);
    if (own == name) continue;
    merge_policy(site.packages[own], site.packages.extract(name).mapped());
    site.named_packages.erase(name);
  }
}

void translate_rules(const std::string& name, PackagePolicy& policy, const Catalog& catalog) {
  const auto translate = [&](Spec& spec) {
    spec = in_own_terms(std::move(spec), catalog, name);
    if (spec.root.name == name) spec.root.name.clear();
  };
  std::ranges::for_each(policy.require, translate);
  std::ranges::for_each(policy.prefer, translate);
  for (PolicyRule& rule : policy.rules) {
    translate(rule.when);
    std::ranges::for_each(rule.choices, translate);
  }
}

/// An external under a virtual package belongs to the provider that its spec names.
void sort_externals(Site& site, const Catalog& catalog) {
  std::vector<External> of_providers;
  for (auto& [name, policy] : site.packages) {
    for (External& external : std::exchange(policy.externals, {})) {
      external.spec = in_own_terms(std::move(external.spec), catalog);
      if (external.spec.root.name != name && !catalog.providers(name).empty()) {
        of_providers.push_back(std::move(external));
      } else if (external.spec.root.name != name) {
        policy.unread_externals.push_back(misplaced_external(name, external.spec));
      } else {
        policy.externals.push_back(std::move(external));
      }
    }
  }
  for (const External& external : of_providers) site.packages[external.spec.root.name].externals.push_back(external);
}

External brought_external(const External& declared, const ExternalRules& rules, const std::string& name) {
  External brought = declared;
  brought.spec.root = {.name = name, .versions = declared.spec.root.versions, .target = declared.spec.root.target};
  brought.origin = {rules, rules.brings.at(name)};
  if (!declared.prefix.empty()) brought.prefix = brought.origin->prefix_from(declared.prefix);
  return brought;
}

void add_brought_externals(Site& site, const Catalog& catalog) {
  std::vector<External> brought;
  for (auto& [name, policy] : site.packages) {
    const Recipe* recipe = policy.externals.empty() ? nullptr : find_if_valid(catalog, name);
    if (!recipe) continue;
    const ExternalRules& rules = recipe->common.external;
    for (External& declared : policy.externals) {
      const fs::path parent = declared.prefix.parent_path();
      if (!rules.inner.empty() && glob_matches(rules.inner, parent.filename() / declared.prefix.filename()))
        declared.prefix = parent;
      for (const auto& entry : rules.brings) brought.push_back(brought_external(declared, rules, entry.first));
    }
  }
  for (const External& external : brought) {
    std::vector<External>& known = site.packages[external.spec.root.name].externals;
    const auto has_its_version = [&](const External& other) {
      return other.spec.root.versions.single() == external.spec.root.versions.single();
    };
    if (std::ranges::none_of(known, has_its_version)) known.push_back(external);
  }
}

}  // namespace

void interpret_packages(Site& site, const Catalog& catalog) {
  rename_packages(site, catalog);
  for (auto& [name, policy] : site.packages) translate_rules(name, policy, catalog);
  sort_externals(site, catalog);
  add_brought_externals(site, catalog);
}

}  // namespace cairn
