#include "binary/file_walk.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {
namespace {

std::vector<fs::directory_entry> sorted_entries(const fs::path& directory) {
  std::error_code error;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(directory, error), {});
  if (error) throw system_failure("list " + directory.string(), error.value());
  std::ranges::sort(entries, {}, [](const auto& entry) -> const std::string& { return entry.path().native(); });
  return entries;
}

/// In an unpacked package, an absolute link means a file of the tree and not the host's.
bool leads_back_inside(const fs::path& link, const fs::path& top) {
  const fs::path text = fs::read_symlink(link);
  std::error_code error;
  return text.is_absolute() && fs::exists(top / text.relative_path(), error);
}

}  // namespace

void walk_tree(const fs::path& top, const VisitEntry& visit) {
  for (const fs::directory_entry& entry : sorted_entries(top)) {
    if (entry.path().filename() == ".cairn") continue;
    visit(entry);
    if (!entry.is_symlink() && entry.is_directory()) walk_tree(entry.path(), visit);
  }
}

void walk_files(const fs::path& top, const std::function<void(const fs::path&)>& visit) {
  if (fs::is_regular_file(top)) return visit(top);
  const fs::path real_top = real_path(top);
  std::set<fs::path> followed;
  const VisitEntry step = [&](const fs::directory_entry& entry) {
    if (is_plain_file(entry)) return visit(entry.path());
    if (!entry.is_symlink() || leads_back_inside(entry.path(), top)) return;
    std::error_code error;
    const fs::path target = fs::canonical(entry.path(), error);
    if (error || is_within(target, real_top) || is_within(real_top, target)) return;
    for (fs::path above = target; above.has_relative_path(); above = above.parent_path()) {
      if (followed.contains(above)) return;
    }
    followed.insert(target);
    if (fs::is_regular_file(target)) visit(entry.path());
    if (fs::is_directory(target)) walk_tree(entry.path(), step);
  };
  walk_tree(top, step);
}

void require_file_or_directory(const fs::path& top) {
  std::error_code error;
  const fs::file_status status = fs::status(top, error);
  if (error) throw system_failure("read " + top.string(), error.value());
  if (!fs::is_regular_file(status) && !fs::is_directory(status))
    throw malformed("{} is neither a file nor a directory", top.string());
}

bool is_plain_file(const fs::directory_entry& entry) { return !entry.is_symlink() && entry.is_regular_file(); }

Paths files_matching(const fs::path& prefix, const fs::path& glob) {
  const fs::path whole = (prefix / glob).lexically_normal();
  const std::string pattern = whole.lexically_relative(prefix);
  const size_t wildcard = pattern.find_first_of("*?[");
  std::error_code error;
  if (wildcard == std::string::npos) return fs::exists(whole, error) ? Paths{whole} : Paths();

  Paths files;
  const fs::path top = prefix / fs::path(pattern.substr(0, wildcard)).parent_path();
  if (!fs::is_directory(top, error)) return files;
  walk_tree(top, [&](const fs::directory_entry& entry) {
    if (glob_matches(pattern, entry.path().lexically_relative(prefix)) && entry.exists(error)) files.push_back(entry);
  });
  return files;
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(path, error);
  if (error) real = path.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace cairn
