#include "solve/policy_check.hpp"

#include <algorithm>

#include "recipe/reach.hpp"
#include "site/policy.hpp"

namespace cairn {
namespace {

Strings policies_used_by(const Plan& plan) {
  Strings names;
  for (const Node& node : plan.nodes) {
    names.push_back(node.name);
    for (const Edge& edge : node.edges) {
      if (!edge.virtual_name.empty()) names.push_back(edge.virtual_name);
    }
  }
  names.emplace_back("all");
  return names;
}

}  // namespace

std::vector<UnknownName> unknown_names_in(const Site& site, const Catalog& catalog) {
  std::vector<UnknownName> names;
  for (const auto& [name, place] : site.named_packages) {
    if (name != "all" && !std::ranges::binary_search(catalog.names(), name) && catalog.providers(name).empty()) {
      names.push_back({name, place});
    }
  }
  if (names.empty()) return names;
  const std::set<std::string> depended_on = reachable_packages(catalog.names(), catalog);
  std::erase_if(names, [&](const UnknownName& unknown) { return depended_on.contains(unknown.name); });
  return names;
}

void refuse_unhonoured_entries(const Plan& plan, const Site& site) {
  for (const std::string& name : policies_used_by(plan)) {
    const PackagePolicy& policy = policy_of(site, name);
    if (!policy.refusals.empty()) throw Error(policy.refusals.front());
    const Node* node = plan.find(name);
    if (!policy.unread_externals.empty() && !(node && node->action == Action::external))
      throw Error(policy.unread_externals.front());
  }
}

void refuse_misspelt_names(const Plan& plan, const Site& site, const Catalog& catalog) {
  const Strings planned = policies_used_by(plan);
  const auto is_suspect = [&](const std::string& name) {
    return std::ranges::count(planned, name) == 0 && !suggestion(name, planned).empty();
  };
  // Reading every recipe takes longer than planning.
  if (std::ranges::none_of(site.named_packages, [&](const auto& named) { return is_suspect(named.first); })) return;
  for (const UnknownName& unknown : unknown_names_in(site, catalog)) {
    if (!is_suspect(unknown.name)) continue;
    throw failure("there is no package '{}'", unknown.name)
        .at(unknown.place)
        .with_hint(suggestion(unknown.name, planned));
  }
}

}  // namespace cairn
