#include "stack/moved_root.hpp"

#include <algorithm>
#include <set>

#include "binary/file_walk.hpp"
#include "cache/path_search.hpp"
#include "stack/current.hpp"
#include "stack/modules.hpp"

namespace cairn {
namespace {

Strings parts_of(const fs::path& root) { return {root / "store", root / "stacks"}; }

std::optional<fs::path> file_naming(const fs::path& former_root, const Paths& trees) {
  const Strings paths = parts_of(former_root);
  std::optional<fs::path> found;
  for (const fs::path& tree : trees) {
    walk_tree(tree, [&](const fs::directory_entry& entry) {
      if (found) return;
      const bool names_it = entry.is_symlink()
                                ? !find_paths(fs::read_symlink(entry).native(), paths).empty()
                                : entry.is_regular_file() && !find_paths_in_file(entry, paths).matches.empty();
      if (names_it) found = entry.path();
    });
  }
  return found;
}

Paths trees_of(const Store& store, const Stack& stack) {
  Paths trees = list_directory(store.directory());
  std::erase_if(trees, [&](const fs::path& prefix) { return std::ranges::count(stack.needs, hash_in(prefix)) == 0; });
  trees.push_back(stack.tree);
  return trees;
}

void refuse_if_naming(const fs::path& former_root, const Paths& trees) {
  const std::optional<fs::path> file = file_naming(former_root, trees);
  if (!file) return;
  throw failure("this root was made at {}, and {} still contains that path", former_root.string(), file->string())
      .with_hint("put the root back, or move its packages to a new root with 'cairn push' and 'install --cache'");
}

}  // namespace

void follow_move(Stack& stack) {
  const Strings& prefixes = stack.settings.prepend["CMAKE_PREFIX_PATH"];
  const auto recorded =
      std::ranges::find(prefixes, stack.tree.filename(), [](const fs::path& path) { return path.filename(); });
  std::error_code gone;
  if (recorded == prefixes.end() || *recorded == stack.tree || fs::equivalent(*recorded, stack.tree, gone)) return;

  stack.former_root = fs::path(*recorded).parent_path().parent_path();
  const Strings from = parts_of(stack.former_root);
  const Strings to = parts_of(stack.root());
  const auto rewrite = [&](std::string& text) {
    text = replace_all(replace_all(text, from[0], to[0]), from[1], to[1]);
  };
  for (auto& variable : stack.settings.set) rewrite(variable.second);
  for (auto& variable : stack.settings.prepend) std::ranges::for_each(variable.second, rewrite);
}

void refuse_if_tied_to_original(const Store& store, const Stack& stack) {
  for (const Stack& part : with_loaded(stack)) {
    if (!part.former_root.empty() && fs::exists(part.former_root))
      refuse_if_naming(part.former_root, trees_of(store, part));
  }
}

void settle_moved_root(const Store& store, const Plan& plan, const Report& report, const std::stop_token& stop) {
  std::set<fs::path> former_roots;
  std::vector<Stack> moved = stacks_in(store.root());
  std::erase_if(moved, [](const Stack& stack) { return stack.former_root.empty(); });
  if (moved.empty()) return;

  Paths prefixes;
  for (const Node& node : plan.nodes) {
    if (node.action == Action::installed) prefixes.push_back(store.prefix_of(node));
  }
  const Lease lease = take_stacks_lease(store, report, stop);
  for (const Stack& stack : moved) {
    if (former_roots.insert(stack.former_root).second) refuse_if_naming(stack.former_root, prefixes);
    if (std::ranges::count(plan.nodes, stack.package, &Node::hash) > 0)
      refuse_if_naming(stack.former_root, {stack.tree});
    if (!read_stack(stack.tree) || file_naming(stack.former_root, trees_of(store, stack))) continue;
    for (const ModuleSet& set : sets_offering(stack)) write_modules(set);
    publish_file(stack_file_of(stack.tree), stack_text(stack));
  }
}

}  // namespace cairn
