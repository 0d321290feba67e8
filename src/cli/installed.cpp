#include "cli/installed.hpp"

#include <algorithm>
#include <set>

#include "cli/context.hpp"
#include "stack/current.hpp"
#include "stack/modules.hpp"
#include "stack/moved_root.hpp"

namespace cairn {
namespace {

/// Keeps the candidates that are `preferred`, unless none is.
template <typename Candidate, typename Predicate>
void narrow_to(std::vector<Candidate>& candidates, Predicate preferred) {
  if (candidates.size() > 1 && std::ranges::any_of(candidates, preferred)) {
    std::erase_if(candidates, std::not_fn(preferred));
  }
}

/// Those of one partition. Without one, the root's own, and for a name that has none there, every partition's.
std::vector<Stack> current_stacks(const Store& store, const std::string& partition, const std::string& only = {}) {
  const Strings names = texts_of(all_stacks(store, only), &Stack::name);
  const std::vector<ModuleTree> trees = module_trees_of(store, partition);
  std::vector<Stack> current;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    if (std::optional<Stack> stack = current_stack(store, name, partition)) {
      current.push_back(std::move(*stack));
      continue;
    }
    for (const ModuleTree& tree : trees) {
      if (std::optional<Stack> stack = current_stack_in(tree, name)) current.push_back(std::move(*stack));
    }
  }
  return current;
}

template <typename Candidate>
Error ambiguity_at(const Store& store, const Spec& spec, const std::vector<Candidate>& candidates) {
  const Error error = ambiguity(spec, candidates);
  const Strings partitions = texts_of(partitions_of(store), &Partition::name);
  return partitions.empty() ? error
                            : error.with_hint(error.hint() + ", or give --partition " + join(partitions, " or "));
}

bool stack_uses(const Stack& stack, const std::string& hash) { return std::ranges::count(stack.needs, hash) > 0; }

std::vector<Stack> stacks_holding(const Store& store, const Installation& installation) {
  const std::string& hash = installation.package.hash;
  std::vector<Stack> stacks = all_stacks(store);
  std::erase_if(stacks, [&](const Stack& stack) {
    const auto has_it = [&](const Stack& other) { return stack_uses(other, hash); };
    return !has_it(stack) || std::ranges::any_of(loaded_by(stack), has_it);
  });
  return stacks;
}

}  // namespace

Spec one_spec_from(const Strings& words) {
  std::vector<Spec> specs = specs_from(words);
  if (specs.size() != 1) {
    throw malformed("this command takes one spec, and was given {}", specs.size())
        .with_hint("a dependency is written with ^, as in 'openmpi ^ucx@1.13'");
  }
  return std::move(specs.front());
}

std::vector<Installation> matching_packages(const Store& store, const Spec& spec) {
  std::vector<Installation> packages = store.find(spec);
  if (!packages.empty() || (spec.root.hash.empty() && spec.root.amdgpu_target.empty())) return packages;
  const std::vector<Stack> stacks = find_stacks(store, spec);
  packages = store.find({.root = {.name = spec.root.name}});
  std::erase_if(packages, [&](const Installation& installation) {
    return std::ranges::count(stacks, installation.package.hash, &Stack::package) == 0;
  });
  return packages;
}

Installation pick_package(const Store& store, const Spec& spec, const std::string& partition) {
  std::vector<Installation> all = matching_packages(store, spec);
  if (all.empty()) throw nothing_installed(store, spec);
  if (!partition.empty()) {
    std::vector<Stack> offered = all_stacks(store);
    keep_those_of(partition, store, offered);
    std::erase_if(all, [&](const Installation& candidate) {
      return std::ranges::none_of(offered, [&](const Stack& it) { return stack_uses(it, candidate.package.hash); });
    });
    if (all.empty()) throw failure("no stack of the partition {} uses '{}'", partition, spec.str());
  }
  if (all.size() == 1) return all.front();

  const std::vector<Stack> current = current_stacks(store, partition);
  std::vector<Installation> best = all;
  narrow_to(best, [&](const Installation& candidate) {
    return std::ranges::count(current, candidate.package.hash, &Stack::package) > 0;
  });
  narrow_to(best, [&](const Installation& candidate) {
    return std::ranges::any_of(current, [&](const Stack& stack) { return stack_uses(stack, candidate.package.hash); });
  });
  if (best.size() > 1) throw ambiguity_at(store, spec, all);
  return best.front();
}

Stack pick_stack(const Store& store, const Spec& spec, const std::string& partition) {
  std::vector<Stack> all = find_stacks(store, spec);
  keep_those_of(partition, store, all);
  if (all.empty()) {
    const Installation installation = pick_package(store, spec, partition);
    if (all_stacks(store, installation.package.name).empty() || spec.root.amdgpu_target.empty()) {
      all = stacks_holding(store, installation);
      keep_those_of(partition, store, all);
    }
    if (all.empty()) {
      throw failure("no stack matches '{}'", spec.str())
          .with_hint(fmt::format("'cairn install {}' makes one", spec.str()));
    }
  }
  std::vector<Stack> best = all;
  narrow_to(best, [&](const Stack& stack) {
    return std::ranges::count(current_stacks(store, partition, stack.name), stack.hash, &Stack::hash) > 0;
  });
  // The root's own default may be none of these, as when the spec names a partition's GPU.
  narrow_to(best, [&](const Stack& stack) {
    return std::ranges::any_of(sets_offering(stack), [&](const ModuleSet& set) {
      return !set.tree().partition.empty() && (partition.empty() || set.tree().partition == partition) &&
             set.is_current(stack);
    });
  });
  if (best.size() > 1) throw ambiguity_at(store, spec, all);
  refuse_if_damaged(best.front());
  refuse_if_tied_to_original(store, best.front());
  return best.front();
}

void declare_partition(CLI::App& app, std::string& partition) {
  app.add_option("--partition", partition, "Look only at the stacks of this partition")->type_name("NAME");
}

void keep_those_of(const std::string& partition, const Store& store, std::vector<Stack>& stacks) {
  if (partition.empty()) return;
  const std::vector<ModuleTree> trees = module_trees_of(store, partition);
  std::erase_if(stacks, [&](const Stack& stack) {
    return std::ranges::none_of(trees, [&](const ModuleTree& tree) { return has_module_file(tree, stack); });
  });
}

std::string describe(const Installation& installation) {
  const InstalledPackage& package = installation.package;
  const PackageSpec choices{.variants = package.variants,
                            .target = package.target,
                            .amdgpu_target = format_gpu_targets(package.gpu_targets),
                            .flags = package.flags};
  if (installation.damaged) return installation.label() + " (damaged: install or uninstall it)";
  const std::string compiler = package.compiler.starts_with('@') ? "" : " %" + package.compiler;
  return std::string(trim(fmt::format("{}{} {}", installation.label(), compiler, trim(choices.str()))));
}

std::string describe(const Stack& stack) {
  const std::string targets =
      stack.gpu_targets.empty() ? "" : " amdgpu_target=" + format_gpu_targets(stack.gpu_targets);
  return fmt::format("{}{}, the stack of /{} from {}", stack.label(), targets, short_hash(stack.package), stack.time);
}

Json modules_json(const Stack& stack) {
  Json modules = Json::array();
  for (const ModuleSet& set : sets_offering(stack)) {
    for (const Module& module : set.modules()) {
      if (module.stack.hash != stack.hash) continue;
      modules.push_back({{"name", published_name(set, module)},
                         {"partition", set.tree().partition},
                         {"current", &module == set.current()},
                         {"staged", module.staged},
                         {"deprecation", module.deprecation}});
    }
  }
  return modules;
}

Strings standings_of(const Stack& stack) {
  Strings standings;
  for (const Json& module : modules_json(stack)) {
    const std::string name = module.at("name");
    standings.push_back(fmt::format("{}{}{}{}{}", name == stack.module_name() ? "by its hash" : name,
                                    ModuleTree{stack.root(), module.at("partition")}.where(),
                                    module.at("current") ? " (current)" : "", module.at("staged") ? " (staged)" : "",
                                    module.at("deprecation") == "" ? "" : " (deprecated)"));
  }
  return standings;
}

Error nothing_installed(const Store& store, const Spec& spec) {
  Strings names;
  Strings namesakes;
  for (const Installation& installation : store.installations()) {
    names.push_back(installation.package.name);
    if (names.back() == spec.root.name) namesakes.push_back(describe(installation));
  }
  const Error error = failure("nothing installed in {} matches '{}'", store.root().string(), spec.str());
  if (!namesakes.empty()) return error.with_hint("it has " + join(namesakes, "; "));
  const std::string nearest = suggestion(spec.root.name, names);
  return error.with_hint(nearest.empty() ? "'cairn list' shows what is; --root chooses another root" : nearest);
}

}  // namespace cairn
