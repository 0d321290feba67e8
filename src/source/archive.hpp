#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace cairn {

struct ArchiveLimits {
  Bytes size = 256 * gibibyte;  ///< Unpacked.
  std::uint64_t entries = 2'000'000;
  unsigned depth = 128;
  unsigned expansion = 1000;  ///< Unpacked size over packed size, for what exceeds `small`.
  Bytes small = 256 * mebibyte;
};

struct UnpackOptions {
  bool drop_top = false;  ///< If all entries lie in one directory, that one is left out.
  std::string subdir;     ///< Only what lies under it, after `drop_top`.
  Strings omit;           ///< Globs under `subdir`.
  ArchiveLimits limits;
};

/// Unpacks a tar or zip file with any usual compression, or the files of a `.deb` or `.conda` package, and keeps
/// modification times. `directory` is created; it must hold nothing yet, and holds nothing after an error.
/// An archive is refused if it exceeds a limit, or has an entry with `..` or an absolute path, behind a link, with a
/// setuid or setgid bit, or for a device. Symbolic links may point anywhere, since none is followed.
void unpack_archive(const fs::path& archive, const fs::path& directory, const UnpackOptions& options = {});

/// What one directory gets of an archive.
struct ArchivePart {
  fs::path directory;
  std::string subdir;
  Strings omit;
};

/// `unpack_archive` for several parts, which may overlap, in one pass over the archive.
void unpack_archive_parts(const fs::path& archive, const std::vector<ArchivePart>& parts, bool drop_top,
                          const ArchiveLimits& limits = {});

}  // namespace cairn
