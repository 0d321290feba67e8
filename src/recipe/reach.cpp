#include "recipe/reach.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/threads.hpp"

namespace cairn {
namespace {

/// Never fails: whoever needs what cannot be read is told when they ask for it.
Strings direct_dependencies(const std::string& name, const Catalog& catalog) try {
  const Recipe* recipe = catalog.find(name);
  if (!recipe) return catalog.providers(name);
  return texts_of(recipe->dependencies, [](const DependencyRule& rule) { return rule.spec.root.name; });
} catch (const std::exception&) {
  return {};
}

}  // namespace

const Recipe* find_if_valid(const Catalog& catalog, const std::string& name) {
  try {
    return catalog.find(name);
  } catch (const Error&) {
    return nullptr;
  }
}

std::set<std::string> reachable_packages(Strings names, const Catalog& catalog, size_t threads) {
  std::set<std::string> reached;
  std::mutex mutex;
  std::condition_variable changed;
  size_t next = 0;
  size_t busy = 0;
  for_each_overlapping(threads, threads, [&](size_t) {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return next < names.size() || busy == 0; });
      if (next == names.size()) return;
      const std::string name = names[next++];
      ++busy;
      lock.unlock();
      const Strings below = direct_dependencies(name, catalog);
      lock.lock();
      --busy;
      std::ranges::copy_if(below, std::back_inserter(names),
                           [&](const std::string& it) { return reached.insert(it).second; });
      changed.notify_all();
    }
  });
  return reached;
}

}  // namespace cairn
