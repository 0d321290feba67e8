#pragma once

#include <stop_token>
#include <vector>

#include "base/events.hpp"
#include "cache/binary_cache.hpp"
#include "schedule/trace.hpp"
#include "source/source_cache.hpp"
#include "store/store.hpp"

namespace cairn {

struct LocalOptions {
  bool keep_going = false;  ///< A failure is reported at once, and stops only what depends on it.
  Signatures signatures = Signatures::required;
};

struct PackageFailure {
  const Node* node = nullptr;
  Error error;
};

struct LocalResult {
  std::vector<PackageFailure> failures;
  Nodes blocked;  ///< Not started, because something under them failed.
  TraceSummary summary;
  fs::path trace;
};

/// Installs `work` on this machine, side by side, the longest remaining path first. `sources` has fetched it.
/// After a stop request it returns as soon as every process has ended; the stages stay, for the next run.
LocalResult install_locally(const Plan& plan, const Nodes& work, const Site& site, const Store& store,
                            const SourceCache& sources, const LocalOptions& options, const Report& report,
                            const std::stop_token& stop);

}  // namespace cairn
