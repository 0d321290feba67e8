#include "build/tree_libraries.hpp"

#include <algorithm>
#include <set>

#include "binary/elf_file.hpp"
#include "binary/run_path.hpp"

namespace cairn {
namespace {

/// The entries of a run path that start at `$ORIGIN`, relative to it.
Paths origin_offsets(const Strings& run_path) {
  Paths offsets;
  for (const std::string& written : run_path) {
    const std::string entry = replace_all(written, "${ORIGIN}", "$ORIGIN");
    if (entry.starts_with("$ORIGIN")) offsets.emplace_back("." + entry.substr(std::string_view("$ORIGIN").size()));
  }
  return offsets;
}

bool leaves_tree(const std::string& path) { return path == ".." || path.starts_with("../"); }

void complete_one(TreeLayout& layout, const fs::path& tree, const std::string& path, const fs::path& source) {
  std::error_code ignored;
  const fs::path original = fs::canonical(source, ignored);
  const std::optional<Linkage> linkage = linkage_of(original);
  if (!linkage) return;
  const Paths offsets = origin_offsets(linkage->run_path);
  const std::string home = fs::path(path).parent_path();
  Strings searched;
  for (const fs::path& offset : offsets) searched.push_back(tree_path(home, offset));
  const auto first_inside = std::ranges::find_if_not(searched, leaves_tree);
  if (first_inside == searched.end()) return;

  for (const std::string& name : linkage->needed) {
    const auto serves = [&](const std::string& directory) {
      if (!leaves_tree(directory)) return layout.has(tree_path(directory, name));
      return home != "lib" && fs::exists((tree / directory / name).lexically_normal(), ignored);
    };
    if (contains(name, "/") || std::ranges::any_of(searched, serves)) continue;
    for (const fs::path& offset : offsets) {
      const fs::path library = (original.parent_path() / offset / name).lexically_normal();
      if (!fs::exists(library, ignored)) continue;
      layout.offer(tree_path(*first_inside, name), {TreeLayout::Entry::Kind::link, library});
      break;
    }
  }
}

}  // namespace

void complete_libraries(TreeLayout& layout, const fs::path& tree) {
  using Kind = TreeLayout::Entry::Kind;
  std::set<std::string> done;
  while (true) {
    std::map<std::string, fs::path> pending;
    for (const auto& [path, entry] : layout.entries()) {
      // The loader starts $ORIGIN at the name that it found, so each name of a library counts.
      const bool is_file = entry.kind == Kind::link || (entry.kind == Kind::alias && !entry.source.empty());
      const bool library = is_file && (path.ends_with(".so") || contains(path, ".so."));
      if ((library || entry.kind == Kind::copy) && done.insert(path).second) pending[path] = entry.source;
    }
    if (pending.empty()) return;
    for (const auto& [path, source] : pending) complete_one(layout, tree, path, source);
  }
}

void copy_programs_with_long_run_paths(TreeLayout& layout, const Merge& merge) {
  constexpr size_t short_run_path = 4;
  constexpr Bytes largest_copy = 16 * mebibyte;
  for (const Node* node : merge.members) {
    // A program that looks beside itself must find all of its package there.
    const StackRules& rules = node->instructions.stack;
    if (node->action == Action::external || !rules.into.empty() || !rules.only.empty()) continue;
    for (const fs::path& program : list_directory(merge.prefixes.at(node->name) / "bin")) {
      const std::string path = tree_path("bin", program.filename());
      const auto entry = layout.entries().find(path);
      if (entry == layout.entries().end() || entry->second.source != program ||
          !fs::is_regular_file(fs::symlink_status(program)))
        continue;
      const Strings run_path = read_run_path(program);
      if (run_path.size() <= short_run_path || run_path.front() != "$ORIGIN/../lib" ||
          fs::file_size(program) > largest_copy)
        continue;
      layout.put(path, {TreeLayout::Entry::Kind::copy, program});
    }
  }
  complete_libraries(layout, merge.tree);
}

}  // namespace cairn
