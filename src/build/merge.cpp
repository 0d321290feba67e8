#include "build/merge.hpp"

#include <algorithm>

#include "build/tree_libraries.hpp"
#include "site/declaration_check.hpp"

namespace cairn {
namespace {

using MergedKind = TreeLayout::Entry::Kind;

/// Whether a glob may match something under `directory`, judged by the text before its first wildcard.
bool may_match_under(const Strings& globs, const std::string& directory) {
  const std::string start = directory + "/";
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const size_t wildcard = glob.find_first_of("*?[");
    return glob.starts_with(start) || (wildcard != std::string::npos && start.starts_with(glob.substr(0, wildcard)));
  });
}

bool names_something_under(const Strings& globs, const std::string& directory) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return glob.starts_with(directory + "/"); });
}

std::string checked_tree_path(const Node& node, const std::string& written) {
  std::string path = tree_path("", written);
  const fs::path top = path.empty() ? fs::path() : *fs::path(path).begin();
  if (top == "/" || top == ".." || top == ".cairn") {
    throw malformed("the [stack] rules of {} name '{}', which is not a path within the tree", node.name, written);
  }
  return path;
}

bool is_system_prefix(const fs::path& prefix) {
  std::error_code ignored;
  const fs::path real = fs::weakly_canonical(prefix, ignored);
  return real == "/" || real == "/usr" || real == "/usr/local";
}

/// /usr holds far more than the package, and compilers and the loader search it anyway.
Strings part_of_system_prefix(const Instructions& instructions) {
  const StackRules& rules = instructions.stack;
  Strings globs = rules.copy;
  for (const std::string& glob : instructions.external.expect) {
    if (!rules.into.empty() || glob.starts_with("bin/")) globs.push_back(glob);
  }
  if (!rules.into.empty()) {
    append(globs, rules.only);
    append(globs, rules.whole);
  }
  return globs;
}

/// Walks one prefix. An external is folded wherever no rule reaches, and replaces nothing that it need not copy, since
/// several packages may name the same /opt/rocm.
class Contribution {
 public:
  Contribution(const Node& node, fs::path prefix, bool as_dependency, TreeLayout& layout)
      : rules_(node.instructions.stack),
        prefix_(std::move(prefix)),
        into_(checked_tree_path(node, rules_.into)),
        external_(node.action == Action::external),
        layout_(layout) {
    if (external_ && is_system_prefix(prefix_)) {
      only_ = part_of_system_prefix(node.instructions);
    } else if (as_dependency && !rules_.only.empty()) {
      only_ = rules_.only;
    }
  }

  void add() { add_directory("", {.whole = external_}); }

 private:
  /// What holds for a directory holds for all under it.
  struct Selection {
    bool selected = false;
    bool copied = false;
    bool whole = false;
  };

  void add_directory(const std::string& directory, Selection inherited) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(prefix_ / directory, error)) {
      const std::string path = tree_path(directory, entry.path().filename());
      if (path == ".cairn" || any_glob_matches(rules_.omit, path)) continue;
      add_entry(
          entry, path,
          {inherited.selected || any_glob_matches(only_, path), inherited.copied || any_glob_matches(rules_.copy, path),
           inherited.whole || any_glob_matches(rules_.whole, path)});
    }
    if (error && !(external_ && !directory.empty() && error == std::errc::permission_denied)) {
      throw system_failure("list " + (prefix_ / directory).string(), error.value());
    }
  }

  void add_entry(const fs::directory_entry& entry, const std::string& path, Selection selection) {
    std::error_code dangling;
    if (!entry.is_directory(dangling)) {
      if (selection.selected) place(path, selection.copied && !dangling ? MergedKind::copy : MergedKind::link);
    } else if (entry.is_symlink() ? is_named_inside(path) : must_be_entered(path, selection)) {
      add_directory(path, selection);
    } else if (selection.selected) {
      place(path, MergedKind::folded);
    }
  }

  bool must_be_entered(const std::string& path, Selection selection) const {
    if (!selection.selected) return may_match_under(only_, path);
    const bool shared_top =
        external_ && !contains(tree_path(into_, path), "/") && !any_glob_matches(rules_.whole, path);
    return !selection.whole || selection.copied || shared_top || may_match_under(rules_.copy, path) ||
           may_match_under(rules_.omit, path);
  }

  /// A link to a directory may form a cycle, so only a rule that spells it out leads through it.
  bool is_named_inside(const std::string& path) const {
    return names_something_under(rules_.copy, path) || names_something_under(only_, path);
  }

  void place(const std::string& path, MergedKind kind) {
    if (external_ && kind != MergedKind::copy) {
      layout_.offer(tree_path(into_, path), {kind, prefix_ / path});
    } else {
      layout_.put(tree_path(into_, path), {kind, prefix_ / path});
    }
  }

  const StackRules& rules_;
  fs::path prefix_;
  std::string into_;
  bool external_;
  Strings only_ = {"*"};
  TreeLayout& layout_;
};

bool brings_files(const Node& node) {
  const BuildSystem system = node.instructions.build.system;
  return node.action == Action::external || (system != BuildSystem::merge && system != BuildSystem::bundle);
}

/// Links the directory of `pattern` to whatever matches its last part in the directory that `target` leads to.
void link_matches(const fs::path& pattern, const std::string& target, TreeLayout& layout) {
  const std::string home = pattern.parent_path();
  const std::string directory = tree_path(home, target);
  std::map<std::string, TreeLayout::Entry> matches;
  for (const auto& [path, entry] : layout.entries()) {
    const fs::path name = fs::path(path).filename();
    if (path != tree_path(directory, name) || !glob_matches(pattern.filename().string(), name.string())) continue;
    const fs::path source = entry.kind == MergedKind::folded ? fs::path() : entry.source;
    matches[tree_path(home, name)] = {MergedKind::alias, source, (target / name).string()};
  }
  for (const auto& [path, entry] : matches) layout.put(path, entry);
}

void add_written_entries(const Merge& merge, const Node& node, TreeLayout& layout) {
  const StackRules& rules = node.instructions.stack;
  const Placeholders placeholders = stack_placeholders(merge.plan, node, merge.prefixes, merge.tree);
  const auto add = [&](const StringMap& table, MergedKind kind) {
    for (const auto& [written, text] : table) {
      const std::string path = checked_tree_path(node, placeholders.expand(written));
      if (path.empty()) throw malformed("the [stack] rules of {} name the tree itself as a file", node.name);
      if (kind == MergedKind::alias && contains(path, "*")) {
        link_matches(path, placeholders.expand(text), layout);
      } else {
        layout.put(path, {.kind = kind, .text = placeholders.expand(text)});
      }
    }
  };
  add(rules.links, MergedKind::alias);
  add(rules.files, MergedKind::file);
  add(rules.scripts, MergedKind::script);
}

void offer_libraries_of(const fs::path& companion, TreeLayout& layout) {
  for (const fs::path& library : list_directory(companion / "lib")) {
    if (!glob_matches("*.so*", library.filename())) continue;
    layout.offer(tree_path("lib", library.filename()), {MergedKind::link, library});
  }
}

}  // namespace

TreeLayout lay_out(const Merge& merge) {
  TreeLayout layout;
  for (const Node* node : merge.members) {
    if (!brings_files(*node)) continue;
    if (merge.prefixes.at(node->name).empty()) throw unlocated_external(node->label());
    Contribution(*node, merge.prefixes.at(node->name), node != merge.members.back(), layout).add();
  }
  for (const Node* node : merge.members) add_written_entries(merge, *node, layout);
  for (const fs::path& companion : merge.companions) offer_libraries_of(companion, layout);
  complete_libraries(layout, merge.tree);
  return layout;
}

void merge_into_prefix(const Plan& plan, const Node& node, const Prefixes& prefixes) {
  // The plan's GPU targets are not in the package's hash, so they must not reach its files.
  Plan hashed = plan.rooted_at(node);
  hashed.gpu_targets = node.gpu_targets;
  Nodes members = hashed.runtime_closure(node);
  const fs::path& prefix = prefixes.at(node.name);
  lay_out({hashed, prefixes, members, prefix}).write(prefix, prefix);
}

Placeholders stack_placeholders(const Plan& plan, const Node& node, const Prefixes& prefixes, const fs::path& tree) {
  Placeholders placeholders(plan, node, prefixes);
  placeholders.set("stack", tree.string());
  return placeholders;
}

}  // namespace cairn
