#include "recipe/reach.hpp"

#include <algorithm>

#include "base/threads.hpp"

namespace cairn {

const Recipe* find_if_sound(const Catalog& catalog, const std::string& name) {
  try {
    return catalog.find(name);
  } catch (const Error&) {
    return nullptr;
  }
}

std::set<std::string> packages_under(Strings names, const Catalog& catalog, size_t threads) {
  std::set<std::string> reached;
  while (!names.empty()) {
    std::vector<Strings> below(names.size());
    for_each_overlapping(names.size(), threads, [&](size_t index) {
      const Recipe* recipe = find_if_sound(catalog, names[index]);
      if (!recipe) {
        below[index] = catalog.providers(names[index]);
        return;
      }
      for (const DependencyRule& rule : recipe->dependencies) below[index].push_back(rule.spec.root.name);
    });
    names.clear();
    for (const Strings& list : below) {
      std::ranges::copy_if(list, std::back_inserter(names),
                           [&](const std::string& name) { return reached.insert(name).second; });
    }
  }
  return reached;
}

}  // namespace cairn
