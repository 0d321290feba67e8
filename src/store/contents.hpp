#pragma once

#include "base/json.hpp"
#include "store/manifest.hpp"

namespace cairn {

/// All that a prefix or a stack holds, its own top directory included, from one walk.
class Contents {
 public:
  explicit Contents(const fs::path& tree);

  /// Hard links count once.
  Footprint footprint() const { return footprint_; }
  /// The SHA-256 of each file and the text of each link, by relative path. cairn's own records are left out.
  Json fingerprints() const;
  /// Returns once every file and directory, and each of `more`, is on stable storage. syncfs(2) would also wait for
  /// other users' data.
  void sync(Paths more) const;

 private:
  fs::path tree_;
  Paths files_;
  Paths links_;
  Paths directories_;
  Footprint footprint_;
};

}  // namespace cairn
