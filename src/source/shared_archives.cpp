#include "source/shared_archives.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace cairn {

SharedArchives::Archive& SharedArchives::entry(const fs::path& archive, bool drop_top) {
  const std::lock_guard lock(mutex_);
  return archives_[{archive, drop_top}];
}

void SharedArchives::expect(const fs::path& archive, const UnpackOptions& part) {
  // Whole copies would fill the stage long before their builds start.
  if (part.subdir.empty()) return;
  Archive& shared = entry(archive, part.drop_top);
  const std::lock_guard lock(shared.mutex);
  if (!shared.unpacked) shared.parts.push_back({.subdir = part.subdir, .omit = part.omit});
}

bool SharedArchives::take_shared_part(const fs::path& archive, const fs::path& directory, const UnpackOptions& part) {
  Archive& shared = entry(archive, part.drop_top);
  const std::lock_guard lock(shared.mutex);
  const auto own = std::ranges::find_if(
      shared.parts, [&](const ArchivePart& other) { return other.subdir == part.subdir && other.omit == part.omit; });
  if (own == shared.parts.end() || (!shared.unpacked && shared.parts.size() == 1)) return false;
  if (!shared.unpacked) {
    const fs::path& root = shared.unpacked.emplace(scratch_, "shared").path();
    for (size_t index = 0; index < shared.parts.size(); ++index)
      shared.parts[index].directory = root / std::to_string(index);
    try {
      unpack_archive_parts(archive, shared.parts, part.drop_top, part.limits);
    } catch (const Error&) {
      shared.parts.clear();  // Each now unpacks alone, so that a fault in one part stops only its own package.
      return false;
    }
  }
  make_directories(directory);
  std::error_code purged;
  fs::rename(own->directory, directory, purged);
  shared.parts.erase(own);
  return !purged;
}

void SharedArchives::unpack(const fs::path& archive, const fs::path& directory, const UnpackOptions& part) {
  if (!take_shared_part(archive, directory, part)) unpack_archive(archive, directory, part);
}

}  // namespace cairn
