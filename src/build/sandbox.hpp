#pragma once

#include <string>

#include "site/site.hpp"

namespace cairn {

/// Compilers and CMake search it unasked, and what it holds is the site's, not the distribution's.
constexpr const char* site_software = "/usr/local";

/// What a build sees beyond the host's base system.
struct Mounts {
  Paths readable;
  Paths writable;
};

/// Isolates builds with bubblewrap where the host allows it, and otherwise lets them run as they are.
class Sandbox {
 public:
  /// Tries bubblewrap once.
  explicit Sandbox(const Site& site);

  bool is_installed() const { return !program_.empty(); }
  bool is_active() const { return obstacle_.empty(); }
  /// Why builds are not sandboxed.
  const std::string& obstacle() const { return obstacle_; }
  /// Whether sandboxed builds reach the host's network, since it allows them none of their own.
  bool shares_network() const { return is_active() && shares_network_; }

  /// The words to put before a command. Its process is the first of a new PID namespace.
  Strings prefix(const Mounts& mounts) const;

 private:
  fs::path program_;
  std::string obstacle_;
  bool shares_network_ = false;
};

/// Whether every build sees `path` without asking.
bool is_in_base_system(const fs::path& path);

}  // namespace cairn
