#include "cache/path_search.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include <fcntl.h>

#include "binary/file_span.hpp"

namespace cairn {
namespace {

/// Prefixes share one or two parents, so a pass for each parent serves any number of packages.
std::set<size_t> offsets_of_parents(std::string_view bytes, const Strings& paths) {
  std::set<std::string_view> parents;
  for (const std::string_view path : paths) parents.insert(path.substr(0, path.rfind('/') + 1));
  std::set<size_t> offsets;
  for (const std::string_view parent : parents) {
    for (size_t from = 0; from < bytes.size(); ++from) {
      const void* match = memmem(bytes.data() + from, bytes.size() - from, parent.data(), parent.size());
      if (!match) break;
      from = static_cast<const char*>(match) - bytes.data();
      offsets.insert(from);
    }
  }
  return offsets;
}

}  // namespace

std::vector<PathMatch> find_paths(std::string_view bytes, const Strings& paths) {
  std::vector<PathMatch> matches;
  size_t taken = 0;
  for (const size_t offset : offsets_of_parents(bytes, paths)) {
    const std::string_view rest = bytes.substr(offset);
    const auto path = std::ranges::find_if(paths, [&](const std::string& each) { return rest.starts_with(each); });
    if (offset < taken || path == paths.end()) continue;
    matches.push_back({offset, static_cast<size_t>(path - paths.begin())});
    taken = offset + path->size();
  }
  return matches;
}

FileMatches find_paths_in_file(const fs::path& file, const Strings& paths, Bytes piece_size) {
  Bytes overlap = 0;
  for (const std::string& path : paths) overlap = std::max<Bytes>(overlap, path.size());
  const Descriptor descriptor = Descriptor::open(file, O_RDONLY);
  const FileSpan whole(descriptor);
  FileMatches found;
  for (Bytes start = 0; start < whole.size();) {
    const std::string piece = whole.read(start, piece_size + overlap);
    found.text = found.text && piece.find('\0') == std::string::npos;
    Bytes done = piece_size;
    for (const PathMatch& match : find_paths(piece, paths)) {
      if (match.offset >= piece_size) break;
      found.matches.push_back({start + match.offset, match.path});
      done = std::max(done, match.offset + paths[match.path].size());
    }
    start += done;
  }
  return found;
}

}  // namespace cairn
