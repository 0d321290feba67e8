#include "stack/removal.hpp"

#include <algorithm>

#include "binary/file_walk.hpp"
#include "stack/current.hpp"
#include "stack/modules.hpp"
#include "store/pin.hpp"
#include "store/root.hpp"

namespace cairn {
namespace {

/// Leases need room too, and a full quota is a common reason to be here.
Lease begin_removal(const Store& store, const Report& report) {
  release_reserve(store.root());
  return take_removal_lease(store, report);
}

std::set<std::string> hashes_in(const Removal& removal) {
  std::set<std::string> hashes;
  for (const Stack& stack : removal.stacks) hashes.insert(stack.hash);
  for (const Installation& installation : removal.packages) hashes.insert(installation.package.hash);
  return hashes;
}

/// The tree stops being listed before anything in it goes.
void retract(const fs::path& tree, const fs::path& announcement) {
  if (fs::remove(announcement)) sync_path(announcement.parent_path());
  remove_tree(tree);
}

/// What becomes current when `stack` goes: the one before it, or else the newest that users are meant to have.
std::optional<Module> successor_of(const ModuleSet& set, const Stack& stack) {
  if (const Module* earlier = predecessor_of(set, stack)) return *earlier;
  std::vector<Module> others = set.modules();
  std::erase_if(others, [&](const Module& it) { return it.stack.hash == stack.hash || it.stack.damaged || it.staged; });
  if (others.empty()) return std::nullopt;
  return std::ranges::max(others, {}, [](const Module& module) { return module.stack.time; });
}

/// For the stacks of one name. One that no tree knows any more goes to the root's own, without taking anything's place.
std::vector<ModuleSet> sets_with_every_stack(const std::vector<ModuleTree>& trees, const std::vector<Stack>& stacks) {
  std::vector<ModuleSet> sets;
  sets.reserve(trees.size());
  for (const ModuleTree& tree : trees) sets.emplace_back(tree, stacks.front().name, stacks);
  for (const Stack& stack : stacks) {
    if (std::ranges::none_of(sets, [&](const ModuleSet& set) { return set.find(stack) != nullptr; }))
      sets.front().put({.stack = stack, .staged = true});
  }
  return sets;
}

}  // namespace

Footprint Removal::footprint() const {
  Footprint total;
  for (const Stack& stack : stacks) total += stack.footprint;
  for (const Installation& installation : packages) total += installation.footprint;
  return total;
}

Remover::Remover(const Store& store, const Report& report)
    : store_(store),
      report_(report),
      removal_lease_(begin_removal(store, report)),
      stacks_lease_(take_stacks_lease(store, report)),
      pinned_(pinned_hashes(store, removal_lease_)),
      stacks_(stacks_in(store.root())),
      damaged_stacks_(damaged_stacks_in(store.root())),
      packages_(store.installations()) {
  std::erase_if(packages_, [&](const Installation& installation) { return !store.owns(installation); });
}

Removal Remover::with_their_stacks(Removal removal) const {
  const std::set<std::string> chosen = hashes_in(removal);
  for (const Stack& stack : stacks_) {
    if (chosen.contains(stack.package) && !chosen.contains(stack.hash)) removal.stacks.push_back(stack);
  }
  return removal;
}

Removal Remover::dependents_of(const Removal& removal) const {
  const std::set<std::string> chosen = hashes_in(removal);
  const auto is_chosen = [&](const std::string& name) { return chosen.contains(hash_in(name)); };
  Removal dependents;
  for (const Installation& installation : packages_) {
    if (!is_chosen(installation.package.hash) && std::ranges::any_of(installation.needs, is_chosen)) {
      dependents.packages.push_back(installation);
    }
  }
  for (const Stack& stack : stacks_) {
    if (is_chosen(stack.hash)) continue;
    if (std::ranges::any_of(stack.needs, is_chosen) || std::ranges::any_of(stack.loads, is_chosen)) {
      dependents.stacks.push_back(stack);
    }
  }
  return dependents;
}

Removal Remover::with_dependents(Removal removal) const {
  for (Removal more = dependents_of(removal); !more.empty(); more = dependents_of(removal)) {
    append(removal.stacks, more.stacks);
    append(removal.packages, more.packages);
  }
  return removal;
}

void Remover::check_unneeded(const Removal& removal) const {
  const auto check_unpinned = [&](const std::string& hash, const std::string& label) {
    if (const auto pin = pinned_.find(hash); pin != pinned_.end()) {
      throw failure("{} is in use by an install or by 'cairn run': {}", label, pin->second.str())
          .with_hint("try again once it has ended");
    }
  };
  Strings chosen;
  for (const Installation& installation : removal.packages) {
    check_unpinned(installation.package.hash, installation.label());
    chosen.push_back(installation.label());
  }
  for (const Stack& stack : removal.stacks) {
    check_unpinned(stack.package, stack.module_name());
    if (removal.packages.empty()) chosen.push_back(stack.module_name());
  }

  const Removal dependents = dependents_of(removal);
  if (dependents.empty()) return;
  std::string lines;
  for (const Installation& installation : dependents.packages) lines += "\n  package " + installation.label();
  for (const Stack& stack : dependents.stacks) lines += "\n  module  " + stack.module_name();
  throw failure("cannot uninstall {}, since these need it:{}", join(chosen, ", "), lines)
      .with_hint("--dependents uninstalls them too");
}

Removal Remover::garbage() const {
  std::set<std::string> used;
  bool all_is_known = std::ranges::all_of(
      damaged_stacks_, [&](const fs::path& tree) { return std::ranges::count(stacks_, tree, &Stack::tree) > 0; });
  for (const auto& [hash, holder] : pinned_) used.insert(hash);
  for (const Stack& stack : stacks_) used.insert(stack.needs.begin(), stack.needs.end());
  for (const Installation& installation : packages_) {
    if (!installation.damaged) continue;
    // A stack's needs cover those of its packages.
    all_is_known = all_is_known && (installation.needs_are_known || used.contains(installation.package.hash));
    used.insert(installation.package.hash);
    used.insert(installation.needs.begin(), installation.needs.end());
  }
  if (!all_is_known) {
    report_({.kind = Event::Kind::warning,
             .text = "no package is removed, since a damaged package or stack may need it; install that again"});
    for (const fs::path& prefix : list_directory(store_.directory())) used.insert(hash_in(prefix));
  }

  Removal garbage{.leftovers = leftovers(used)};
  for (const Installation& installation : packages_) {
    if (!used.contains(installation.package.hash)) garbage.packages.push_back(installation);
  }
  return garbage;
}

Paths Remover::idle_stages(const fs::path& stages) const {
  Paths trees = list_directory(stages);
  std::erase_if(trees, [&](const fs::path& tree) {
    return !is_hashed_name(tree.filename().native()) || pinned_.contains(hash_in(tree));
  });
  return trees;
}

Paths Remover::leftovers(const std::set<std::string>& used) const {
  Paths found;
  for (const fs::path& prefix : list_directory(store_.directory())) {
    const bool abandoned = is_hashed_name(prefix.filename().native()) && !used.contains(hash_in(prefix));
    if (is_temporary_name(prefix) || (abandoned && !fs::exists(manifest_of(prefix)))) found.push_back(prefix);
  }
  for (const fs::path& tree : list_directory(stacks_of(store_.root()))) {
    const bool unannounced = is_hashed_name(tree.filename().native()) && !fs::exists(stack_file_of(tree)) &&
                             std::ranges::count(damaged_stacks_, tree) == 0;
    if (unannounced || is_temporary_name(tree)) found.push_back(tree);
  }
  for (const ModuleTree& tree : module_trees_of(store_.root())) {
    Paths directories = followed_by(paths_matching(tree.modules(), "*/*"), {tree.modules() / "lua"});
    if (!tree.partition.empty()) directories.insert(directories.end(), {tree.top(), tree.stacks()});
    for (const fs::path& directory : directories) {
      if (fs::is_directory(directory))
        std::ranges::copy_if(list_directory(directory), back_inserter(found), is_temporary_name);
    }
  }
  return found;
}

void Remover::remove_stack(const Stack& stack) const {
  std::vector<ModuleSet> sets = sets_offering(stack);
  for (ModuleSet& set : sets) {
    const std::optional<Module> successor = set.is_current(stack) ? successor_of(set, stack) : std::nullopt;
    set.remove(stack);
    if (successor && !foreign_pointer(set.tree(), set.name())) set.put_first(*successor, true);
    show(set, stacks_lease_);
    remove_module_files(set.tree(), stack);
  }
  // Until the stack is gone, the records have to say whose it is.
  retract(stack.tree, stack_file_of(stack.tree));
  for (const ModuleSet& set : sets) set.save(stacks_lease_);
}

void Remover::remove(Removal removal) const {
  // Whatever needs another has the longer list of needs.
  const auto need_count = [](const auto& item) { return item.needs.size(); };
  std::ranges::stable_sort(removal.stacks, std::greater(), need_count);
  std::ranges::stable_sort(removal.packages, std::greater(), need_count);
  for (const fs::path& leftover : removal.leftovers) {
    if (remove_or_move_away(leftover)) continue;
    report_({.text = fmt::format("note: only its owner can remove {}; it is out of the way until they run gc",
                                 leftover.string())});
  }
  for (const Stack& stack : removal.stacks) remove_stack(stack);
  for (const Installation& installation : removal.packages) {
    removal_lease_.confirm();
    retract(installation.prefix, manifest_of(installation.prefix));
  }
}

void Remover::mend() const {
  std::map<std::string, std::vector<Stack>> stacks_named;
  for (const Stack& stack : stacks_in(store_.root())) stacks_named[stack.name].push_back(stack);
  const std::vector<ModuleTree> trees = module_trees_of(store_.root());
  for (const auto& [name, stacks] : stacks_named) {
    for (const ModuleSet& set : sets_with_every_stack(trees, stacks)) {
      // A damaged stack stays current until it is restored or uninstalled.
      if (std::ranges::count(damaged_stacks_, current_link_target(set.tree(), name)) > 0) continue;
      show(set, stacks_lease_);
      set.save(stacks_lease_);
    }
  }
  clear_lapsed_leases(store_, removal_lease_);
}

}  // namespace cairn
