#include "recipe/reach.hpp"

namespace cairn {

const Recipe* find_if_sound(const Catalog& catalog, const std::string& name) {
  try {
    return catalog.find(name);
  } catch (const Error&) {
    return nullptr;
  }
}

std::set<std::string> packages_under(const Recipe& recipe, const Catalog& catalog) {
  std::set<std::string> reached;
  Strings pending;
  const auto add_dependencies = [&](const Recipe& above) {
    for (const DependencyRule& rule : above.dependencies) pending.push_back(rule.spec.root.name);
  };
  add_dependencies(recipe);
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!reached.insert(name).second) continue;
    if (const Recipe* below = find_if_sound(catalog, name)) {
      add_dependencies(*below);
    } else {
      for (const std::string& provider : catalog.providers(name)) pending.push_back(provider);
    }
  }
  return reached;
}

}  // namespace cairn
