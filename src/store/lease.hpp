#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <variant>

#include "base/events.hpp"
#include "store/holder.hpp"
#include "store/store.hpp"

namespace cairn {

/// The sole right to change one thing under a root. It needs only rename(2), since Lustre and NFS often lack flock.
/// A thread renews it. A dead holder loses it at once on its own host, and after `lease_lifetime` elsewhere.
class Lease {
 public:
  /// Does not wait. A package's key is its `Node::directory_name`.
  static std::variant<Lease, Holder> try_take(const Store& store, const std::string& key);
  /// Waits, and reports for whom. A stop request ends the wait with an Error.
  static Lease take(const Store& store, const std::string& key, const Report& report, const std::stop_token& stop = {});

  Lease(Lease&&) noexcept = default;
  Lease& operator=(Lease&&) = delete;
  ~Lease();

  /// Throws if another host took the lease while this process stood still. Call it before a commit.
  void confirm() const;
  /// The file server's present time, by which other claims are judged.
  fs::file_time_type now() const;

 private:
  explicit Lease(const fs::path& claim) : heartbeat_(std::make_unique<Heartbeat>(claim)) {}

  std::unique_ptr<Heartbeat> heartbeat_;
};

/// Removes what dead processes have left among the leases.
void clear_lapsed_leases(const Store& store, const Lease& held);

}  // namespace cairn
