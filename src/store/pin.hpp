#pragma once

#include <chrono>
#include <map>
#include <stop_token>
#include <string>

#include "store/lease.hpp"

namespace cairn {

/// Keeps `gc` and `uninstall` off every package of a plan. Whatever is installed once a Pin exists stays installed.
class Pin {
 public:
  /// Waits for a removal that is under way.
  Pin(const Store& store, const Plan& plan, const Report& report, const std::stop_token& stop = {});

 private:
  Heartbeat heartbeat_;
};

/// A pin that outlives an exec, and ends with the process. One who cannot write to the root gets none. Call it before
/// any thread is started.
void pin_until_exit(const Store& store, const Strings& hashes);

/// A pin that needs no process, for jobs that wait in a queue. It ends with `unpin`, or after `lifetime`.
void pin_for(std::chrono::seconds lifetime, const Store& store, const Plan& plan, const std::string& name);
void unpin(const Store& store, const std::string& name);

/// Whoever removes anything holds this, and reads the pins only then. A new pin is written first and waits for this
/// lease afterwards, so one of the two always sees the other.
Lease take_removal_lease(const Store& store, const Report& report, const std::stop_token& stop = {});

/// Who pins each hash. Clears lapsed pins away.
std::map<std::string, Holder> pinned_hashes(const Store& store, const Lease& removal);

}  // namespace cairn
