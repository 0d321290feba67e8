#pragma once

#include <string>

#include "site/site.hpp"

namespace cairn {

/// What a build sees beyond the host's base system.
struct Mounts {
  Paths readable;
  Paths writable;
};

/// Seals builds with bubblewrap where the host allows it, and otherwise lets them run as they are.
class Sandbox {
 public:
  /// Tries bubblewrap once.
  explicit Sandbox(const Site& site);

  bool seals() const { return obstacle_.empty(); }
  /// Why builds are not sealed.
  const std::string& obstacle() const { return obstacle_; }

  /// The words to put before a command. Its process is the first of a new PID namespace.
  Strings prefix(const Mounts& mounts) const;

 private:
  fs::path program_;
  std::string obstacle_;
};

/// Whether every build sees `path` without asking.
bool is_in_base_system(const fs::path& path);

}  // namespace cairn
