#include "build/tree_layout.hpp"

#include <cerrno>

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {
namespace {

using EntryKind = TreeLayout::Entry::Kind;

std::string parent_in_tree(const std::string& path) { return fs::path(path).parent_path().string(); }

TreeLayout::Entry entry_linking_to(const fs::path& source) {
  std::error_code ignored;
  return {fs::is_directory(source, ignored) ? EntryKind::folded : EntryKind::link, source};
}

/// Relative within one root, which can then be moved or mounted elsewhere. Externals and other roots stay put.
fs::path link_text_for(const fs::path& source, const fs::path& link, const fs::path& root) {
  return is_within(source, root) ? source.lexically_relative(link.parent_path()) : source;
}

void create_link(const fs::path& text, const fs::path& link) {
  if (symlink(text.c_str(), link.c_str()) != 0) throw system_failure("create " + link.string(), errno);
}

void create_copy(const fs::path& source, const fs::path& copy) {
  std::error_code error;
  fs::copy_file(source, copy, error);
  if (error) throw system_failure(fmt::format("copy {} to {}", source.string(), copy.string()), error.value());
  fs::permissions(copy, fs::status(copy).permissions() & fs::perms::all);
}

}  // namespace

std::string tree_path(const std::string& directory, const fs::path& name) {
  std::string path = (fs::path(directory) / name).lexically_normal().string();
  if (path.ends_with('/')) path.pop_back();
  return path == "." ? "" : path;
}

void TreeLayout::put(const std::string& path, Entry entry) { place(path, std::move(entry), true); }

void TreeLayout::offer(const std::string& path, Entry entry) { place(path, std::move(entry), false); }

void TreeLayout::place(const std::string& wanted, Entry entry, bool replace) {
  const std::string path = tree_path(open_directory(parent_in_tree(wanted)), fs::path(wanted).filename());
  const auto [slot, is_new] = entries_.try_emplace(path, entry);
  if (is_new) return;
  Entry& present = slot->second;
  if (entry.kind == EntryKind::folded && (present.kind == EntryKind::folded || present.kind == EntryKind::directory)) {
    if (present.source == entry.source) return;
    for (const fs::path& child : list_directory(entry.source)) {
      place(tree_path(path, child.filename()), entry_linking_to(child), replace);
    }
  } else if (replace) {
    entries_.erase(entries_.lower_bound(path + '/'), entries_.lower_bound(path + char('/' + 1)));
    present = std::move(entry);
  }
}

/// Makes `wanted` a real directory, so that nothing is ever written through a link into a package. Returns its path,
/// which differs where a recipe's own link leads to another directory of the tree.
std::string TreeLayout::open_directory(const std::string& wanted) {
  if (wanted.empty()) return wanted;
  if (const auto known = entries_.find(wanted); known != entries_.end() && known->second.kind == EntryKind::directory) {
    return wanted;
  }
  const std::string parent = open_directory(parent_in_tree(wanted));
  std::string path = tree_path(parent, fs::path(wanted).filename());
  Entry& entry = entries_[path];
  if (entry.kind == EntryKind::alias) {
    const auto target = entries_.find(tree_path(parent, entry.text));
    const bool is_directory = target != entries_.end() &&
                              (target->second.kind == EntryKind::directory || target->second.kind == EntryKind::folded);
    if (is_directory) return open_directory(target->first);
  }
  const Entry former = std::exchange(entry, {});
  if (former.kind == EntryKind::folded) {
    for (const fs::path& child : list_directory(former.source)) {
      entries_[tree_path(path, child.filename())] = entry_linking_to(child);
    }
  }
  return path;
}

bool TreeLayout::has(const std::string& path) const {
  for (std::string above = path; !above.empty(); above = parent_in_tree(above)) {
    const auto entry = entries_.find(above);
    if (entry == entries_.end()) continue;
    std::error_code ignored;
    return above == path || (entry->second.kind == EntryKind::folded &&
                             fs::exists(entry->second.source / path.substr(above.size() + 1), ignored));
  }
  return false;
}

/// A package's link to another of its own files (clang++ to clang) has to lead to the tree's copy of that file.
std::string TreeLayout::link_text_to_keep(const std::string& path, const Entry& entry) const {
  std::error_code not_a_link;
  const fs::path text = fs::read_symlink(entry.source, not_a_link);
  if (not_a_link || text.is_absolute()) return "";
  const auto target = entries_.find(tree_path(parent_in_tree(path), text));
  if (target == entries_.end()) return "";
  if (target->second.kind == EntryKind::directory) return text;
  const bool same = target->second.source == (entry.source.parent_path() / text).lexically_normal();
  return same && (entry.kind != EntryKind::copy || target->second.kind == EntryKind::copy) ? text : "";
}

void TreeLayout::write(const fs::path& directory, const fs::path& tree) const {
  make_directories(directory);
  const fs::path root = fs::is_symlink(tree.parent_path()) ? tree.parent_path() : tree.parent_path().parent_path();
  for (const auto& [path, entry] : entries_) {
    const fs::path file = directory / path;
    const std::string kept =
        entry.source.empty() || entry.kind == EntryKind::alias ? "" : link_text_to_keep(path, entry);
    if (entry.kind == EntryKind::directory) {
      if (mkdir(file.c_str(), 0777) != 0) throw system_failure("create " + file.string(), errno);
    } else if (entry.kind == EntryKind::file || entry.kind == EntryKind::script) {
      write_file(file, entry.text, entry.kind == EntryKind::script ? 0777 : 0666);
    } else if (entry.kind == EntryKind::alias || !kept.empty()) {
      create_link(kept.empty() ? entry.text : kept, file);
    } else if (entry.kind == EntryKind::copy) {
      create_copy(entry.source, file);
    } else {
      create_link(link_text_for(entry.source, tree / path, root), file);
    }
  }
}

}  // namespace cairn
