#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"

namespace cairn {

/// The group and modes that a site wants on all that lies under its root.
class Access {
 public:
  Access() = default;
  /// `mode` is that of directories. Files follow it, keeping their execute bits only where their owner has one.
  Access(std::string group, std::optional<unsigned> mode) : group_(std::move(group)), mode_(mode) {}

  void apply(const fs::path& path) const;
  void apply_to_tree(const fs::path& tree) const;
  /// Creates the directory and its missing parents, each with this access from its first moment.
  void make_directories(const fs::path& path) const;
  /// Like `publish_file`, and the file appears with this access.
  void publish(const fs::path& path, std::string_view bytes) const;

 private:
  std::string group_;
  std::optional<unsigned> mode_;
};

}  // namespace cairn
