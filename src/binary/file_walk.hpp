#pragma once

#include <functional>

#include "base/files.hpp"

namespace cairn {

using VisitEntry = std::function<void(const fs::directory_entry& entry)>;

/// Visits everything under `top` in the order of the names, without following links and without the .cairn/ in which
/// a prefix keeps its records. Holds one listing per level, and takes types from the listing instead of from stat.
void walk_tree(const fs::path& top, const VisitEntry& visit);

/// Visits each regular file that a user would say is in `top`, once: `top` itself if it is a file, and also what
/// links lead to outside it, since a stack consists of nothing else.
void walk_files(const fs::path& top, const std::function<void(const fs::path& file)>& visit);

/// Throws, in the user's terms, unless `walk_files` can start there.
void require_file_or_directory(const fs::path& top);

/// Whether the entry is a regular file and not a link to one.
bool is_plain_file(const fs::directory_entry& entry);

/// What `glob` matches under `prefix`, apart from broken links. `*` also crosses `/`.
Paths files_matching(const fs::path& prefix, const fs::path& glob);

/// The path without links, as far as it exists.
fs::path real_path(const fs::path& path);

}  // namespace cairn
