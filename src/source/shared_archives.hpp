#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "source/archive.hpp"

namespace cairn {

/// Decompresses an archive once for all the packages that take a part of it, as those of a monorepo do. The first to
/// ask unpacks the others' parts too, into scratch space, and they then get theirs by a rename.
class SharedArchives {
 public:
  explicit SharedArchives(fs::path scratch) : scratch_(std::move(scratch)) {}

  /// Says that `unpack` will be asked for this part.
  void expect(const fs::path& archive, const UnpackOptions& part);
  /// As `unpack_archive`. May be called from several threads at once.
  void unpack(const fs::path& archive, const fs::path& directory, const UnpackOptions& part);

 private:
  struct Archive {
    std::mutex mutex;
    std::vector<ArchivePart> parts;  ///< Those that nobody has taken.
    std::optional<TemporaryDirectory> unpacked;
  };

  Archive& entry(const fs::path& archive, bool drop_top);
  bool take_shared_part(const fs::path& archive, const fs::path& directory, const UnpackOptions& part);

  fs::path scratch_;
  std::mutex mutex_;
  std::map<std::pair<fs::path, bool>, Archive> archives_;
};

}  // namespace cairn
