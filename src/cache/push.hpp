#pragma once

#include <optional>

#include "cache/entry.hpp"

namespace cairn {

struct PushTarget {
  fs::path directory;
  std::optional<SigningKey> key;
  int threads = 1;
  bool replace = false;  ///< Sound entries too, whoever signed them.
};

struct Pushed {
  PackageEntry entry;
  bool was_there = false;
};

/// Puts an installed node into a cache, unless a sound entry for it is there. The entry is renamed into place after
/// its archive, so a reader never meets half of a push, however the push ends.
Pushed push_package(const Plan& plan, const Node& node, const Prefixes& prefixes, const PushTarget& target);

}  // namespace cairn
