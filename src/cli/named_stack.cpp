#include "cli/named_stack.hpp"

#include <algorithm>
#include <vector>

#include "cli/installed.hpp"
#include "stack/modules.hpp"

namespace cairn {
namespace {

bool has_module_named(const Stack& stack, const std::string& name, const std::string& partition) {
  for (const ModuleSet& set : sets_offering(stack)) {
    if (!partition.empty() && set.tree().partition != partition) continue;
    for (const Module& module : set.modules()) {
      if (module.stack.hash == stack.hash && published_name(set, module) == name) return true;
    }
  }
  return false;
}

std::vector<Stack> stacks_with_module(const std::string& name, const Store& store, const std::string& partition) {
  std::vector<Stack> stacks = all_stacks(store);
  std::erase_if(stacks, [&](const Stack& stack) {
    return !name.starts_with(stack.name + "/") ||
           (stack.module_name() != name && !has_module_named(stack, name, partition));
  });
  return stacks;
}

Spec spec_of_installed(const std::string& name, const Store& store) {
  if (any_glob_matches({"*.lock", "*.json", "*.toml", "*.yaml", "*.yml", ".*", "*/", "*/*/*"}, name)) {
    throw failure("{} {}", name, fs::exists(name) ? "is not a stack's directory" : "does not exist")
        .with_hint("diff takes lock files, stack files and installed stacks");
  }
  if (glob_matches("?*/*.*", name))
    throw failure("no file or module is called {}", name).with_hint("'cairn list' shows the modules");
  Spec spec = one_spec_from({name});
  if (find_stacks(store, spec).empty() && matching_packages(store, spec).empty()) {
    throw nothing_installed(store, spec)
        .with_hint(fmt::format("'cairn list' shows the stacks; to compare with a new one, write its lock file: "
                               "cairn plan {} --lock new.lock",
                               shell_quote(name)));
  }
  return spec;
}

Stack stack_named(const std::string& name, const Store& store, const std::string& partition) {
  const std::vector<Stack> stacks = stacks_with_module(name, store, partition);
  if (stacks.empty()) return pick_stack(store, spec_of_installed(name, store), partition);
  if (stacks.size() == 1) return stacks.front();
  throw failure("{} stacks have a module called {}", stacks.size(), name)
      .with_hint("give --partition, or the name with a hash that 'cairn list' shows");
}

Publication publication_of(const Stack& stack, const std::string& partition) {
  Publication publication{{partition}};
  const ModuleSet set({stack.root(), partition}, stack.name);
  const Module* module = set.find(stack);
  if (module && !module->suffix.empty()) publication.suffixes[stack.name] = module->suffix;
  if (module && module->suffix.empty() && !set.is_current(stack)) publication.alternatives = {stack.name};
  return publication;
}

bool is_offered_in(const std::string& partition, const std::string& name, const Store& store) {
  if (std::ranges::count(partitions_of(store), partition, &Partition::name) == 0) return false;
  std::vector<Stack> stacks = stacks_with_module(name, store, "");
  if (stacks.empty()) stacks = find_stacks(store, spec_of_installed(name, store));
  keep_those_of(partition, store, stacks);
  return !stacks.empty();
}

bool is_stack_directory(const std::string& name) { return fs::exists(plan_file_of(name)); }

}  // namespace

DeploymentPart named_stack(const std::string& name, const Store& store, const std::string& partition) {
  DeploymentPart part;
  if (is_stack_directory(name)) {
    part = {recorded_plan(name), {{partition}}};
  } else {
    const Stack stack = stack_named(name, store, partition);
    part = {recorded_plan(stack.tree), publication_of(stack, partition)};
  }
  store.mark_installed(part.plan);
  return part;
}

Deployment named_stacks(const std::string& name, const Store& store, const Strings& partitions) {
  Deployment parts;
  for (const std::string& partition : partitions) {
    if (!is_stack_directory(name) && is_offered_in(partition, name, store))
      parts.push_back(named_stack(name, store, partition));
  }
  if (parts.empty()) parts.push_back(named_stack(name, store, ""));
  return parts;
}

}  // namespace cairn
