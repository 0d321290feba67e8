#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"

namespace cairn {

/// The group and modes that a site wants on all that lies under its root.
class Access {
 public:
  Access() = default;
  /// `mode` is that of directories. Files follow it, with execute bits only where their owner has one.
  Access(std::string group, std::optional<unsigned> mode) : group_(std::move(group)), mode_(mode) {}

  /// Sets this process's umask. With `share`, it gives each new file the right access from its first moment, so that
  /// even what a crash leaves behind can be cleared by another member of the group.
  void adopt() const;
  /// Creates the directory, if need be, such that all that is made in it belongs to the group.
  void share(const fs::path& directory) const;
  /// For trees whose modes an installer or an archive has chosen.
  void apply_to_tree(const fs::path& tree) const;

 private:
  std::string group_;
  std::optional<unsigned> mode_;
};

}  // namespace cairn
