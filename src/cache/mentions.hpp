#pragma once

#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace cairn {

struct Mention {
  Bytes offset = 0;
  size_t path = 0;  ///< An index into what was searched for.

  bool operator==(const Mention&) const = default;
};

/// Where `bytes` hold any of `paths`, which are absolute: in order and without overlaps.
std::vector<Mention> find_mentions(std::string_view bytes, const Strings& paths);

struct FileMentions {
  std::vector<Mention> mentions;
  bool text = true;  ///< It holds no NUL, so a path in it may change its length.
};

/// Likewise for a file, which is read in pieces.
FileMentions find_mentions_in_file(const fs::path& file, const Strings& paths, Bytes piece_size = mebibyte);

}  // namespace cairn
