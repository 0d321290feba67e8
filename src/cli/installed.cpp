#include "cli/installed.hpp"

#include <algorithm>

#include "cli/context.hpp"
#include "stack/current.hpp"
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

bool is_current_stack(const Store& store, const Stack& stack) {
  const std::optional<Stack> current = current_stack(store, stack.name);
  return current && current->hash == stack.hash;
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

Installation pick_package(const Store& store, const Spec& spec) {
  const std::vector<Installation> all = matching_packages(store, spec);
  if (all.empty()) throw nothing_installed(store, spec);
  if (all.size() == 1) return all.front();

  std::vector<Stack> current = all_stacks(store);
  std::erase_if(current, [&](const Stack& stack) { return !is_current_stack(store, stack); });
  std::vector<Installation> best = all;
  narrow_to(best, [&](const Installation& candidate) {
    return std::ranges::count(current, candidate.package.hash, &Stack::package) > 0;
  });
  narrow_to(best, [&](const Installation& candidate) {
    return std::ranges::any_of(current, [&](const Stack& stack) { return stack_uses(stack, candidate.package.hash); });
  });
  if (best.size() > 1) throw ambiguity(spec, all);
  return best.front();
}

Stack pick_stack(const Store& store, const Spec& spec) {
  std::vector<Stack> all = find_stacks(store, spec);
  if (all.empty()) {
    const Installation installation = pick_package(store, spec);
    if (all_stacks(store, installation.package.name).empty() || spec.root.amdgpu_target.empty()) {
      all = stacks_holding(store, installation);
    }
    if (all.empty()) {
      throw failure("no stack matches '{}'", spec.str())
          .with_hint(fmt::format("'cairn install {}' makes one", spec.str()));
    }
  }
  std::vector<Stack> best = all;
  narrow_to(best, [&](const Stack& stack) { return is_current_stack(store, stack); });
  if (best.size() > 1) throw ambiguity(spec, all);
  refuse_if_damaged(best.front());
  refuse_if_tied_to_original(store, best.front());
  return best.front();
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
