#pragma once

#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace cairn {

struct PathMatch {
  Bytes offset = 0;
  size_t path = 0;  ///< An index into what was searched for.

  bool operator==(const PathMatch&) const = default;
};

/// Where `bytes` hold any of `paths`, which are absolute: in order and without overlaps.
std::vector<PathMatch> find_paths(std::string_view bytes, const Strings& paths);

struct FileMatches {
  std::vector<PathMatch> matches;
  bool text = true;  ///< It holds no NUL, so a path in it may change its length.
};

/// Likewise for a file, which is read in pieces.
FileMatches find_paths_in_file(const fs::path& file, const Strings& paths, Bytes piece_size = mebibyte);

}  // namespace cairn
