#pragma once

#include <stop_token>

#include "base/events.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

enum class Signatures { required, ignored };

/// The built packages that the site's caches offer. Holds no state, so threads may share one.
class BinaryCache {
 public:
  BinaryCache(const Site& site, Signatures signatures) : site_(site), signatures_(signatures) {}

  /// Turns `build` into `cache` for each node that a cache holds and that can move to `prefixes`. An entry that is
  /// there but is refused adds its reason to the plan's notes. Reads no archive; does nothing without caches.
  void mark(Plan& plan, const Prefixes& prefixes) const;

  /// Verifies the node's archive, unpacks it into the node's prefix, which is missing or empty, and relocates it.
  /// The prefix then looks as it does after a build: the caller audits and commits it, or removes it on an error.
  void restore(const Node& node, const Prefixes& prefixes, const Report& report,
               const std::stop_token& stop = {}) const;

 private:
  const Site& site_;
  Signatures signatures_;
};

}  // namespace cairn
