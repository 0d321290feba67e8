#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <thread>

#include "base/json.hpp"
#include "base/text.hpp"

namespace cairn {

/// Twice the longest time for which NFS caches a file's attributes.
constexpr std::chrono::seconds lease_lifetime{120};

/// A process that has a claim on something under a root.
struct Holder {
  std::string user;
  std::string host;
  int pid = 0;
  std::string kernel;   ///< The boot and the PID namespace, within which `pid` has a meaning.
  std::string started;  ///< Tells the process from a later one with its number.

  static Holder self();
  /// `process 4711 of ada on login2`
  std::string str() const;
};

/// A file that names its holder and, while that lives, is touched every few seconds.
struct Claim {
  Holder holder;
  Strings hashes;
  std::chrono::seconds lifetime = lease_lifetime;
  bool outlives_holder = false;

  std::string text() const;
};

/// The claim in `file`, unless it is gone or has lapsed. `now` is the file server's time, as hosts' clocks may differ.
std::optional<Claim> live_claim(const fs::path& file, fs::file_time_type now);

/// Keeps a claim's file fresh, and removes it in the end.
class Heartbeat {
 public:
  explicit Heartbeat(fs::path file);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat();

  const fs::path& file() const { return file_; }
  /// False if the file has been taken away.
  bool beat() const;

 private:
  fs::path file_;
  std::jthread thread_;
};

}  // namespace cairn
