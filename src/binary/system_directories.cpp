#include "binary/system_directories.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "binary/file_walk.hpp"

namespace cairn {
namespace {

constexpr int deepest_include = 4;

Paths entries_matching(const fs::path& pattern) {
  Paths entries = list_directory(pattern.parent_path());
  std::erase_if(entries, [&](const fs::path& entry) { return !glob_matches(pattern.filename(), entry.filename()); });
  return entries;
}

void read_loader_configuration(const fs::path& root, const fs::path& file, int depth, Paths& directories) {
  if (depth > deepest_include || !fs::is_regular_file(file)) return;
  for (const std::string& line : lines_of(read_file(file))) {
    const Strings words = split(line.substr(0, line.find('#')), " \t");
    for (const fs::path word : words) {
      const fs::path path = word.is_absolute() ? root / word.relative_path() : file.parent_path() / word;
      if (words.front() == "include") {
        for (const fs::path& included : entries_matching(path)) {
          read_loader_configuration(root, included, depth + 1, directories);
        }
      } else if (word.is_absolute()) {
        directories.push_back(path);
      }
    }
  }
}

}  // namespace

Paths system_library_directories(const fs::path& root) {
  Paths candidates;
  read_loader_configuration(root, root / "etc/ld.so.conf", 0, candidates);
  for (const char* pattern : {"lib/*-linux-*", "usr/lib/*-linux-*", "lib64", "usr/lib64", "lib", "usr/lib"}) {
    append(candidates, entries_matching(root / pattern));
  }
  Paths directories;
  for (const fs::path& candidate : candidates) {
    std::error_code error;
    const fs::path real = real_path(candidate);
    if (fs::is_directory(real, error) && std::ranges::count(directories, real) == 0) directories.push_back(real);
  }
  return directories;
}

Paths library_path_in(const Environment& environment) {
  Paths directories;
  for (const std::string& entry : split(value_of(environment, "LD_LIBRARY_PATH"), ":;")) {
    if (entry.starts_with('/')) directories.emplace_back(entry);
  }
  return directories;
}

}  // namespace cairn
