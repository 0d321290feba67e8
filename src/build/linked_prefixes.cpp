#include "build/linked_prefixes.hpp"

#include <set>

namespace cairn {
namespace {

/// A package in a view has something as shallow as lib/cmake/NAME/FILE, and deeper walks are slow on Lustre.
constexpr int deepest_link = 3;
/// As in Linux, which ends a cycle so.
constexpr int longest_chain = 40;

fs::path before_shared_ending(fs::path link, fs::path target) {
  while (link.has_filename() && link.filename() == target.filename()) {
    link = link.parent_path();
    target = target.parent_path();
  }
  return target;
}

}  // namespace

Paths prefixes_linked_from(const fs::path& prefix) {
  std::set<fs::path> found;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(prefix, fs::directory_options::skip_permission_denied, unreadable), end;
       entry != end; entry.increment(unreadable)) {
    if (entry.depth() == deepest_link) entry.disable_recursion_pending();
    if (!entry->is_symlink(unreadable)) continue;
    fs::path link = entry->path();
    for (int hop = 0; hop < longest_chain && fs::is_symlink(link, unreadable); ++hop) {
      link = (link.parent_path() / fs::read_symlink(link)).lexically_normal();
      if (!is_within(link, prefix)) found.insert(before_shared_ending(entry->path().lexically_relative(prefix), link));
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace cairn
