#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "store/lease.hpp"

namespace cairn {

/// Files and trees that may go, with what that frees.
struct Clutter {
  Paths paths;
  Footprint footprint;

  /// What cannot be read, such as another user's leftovers, counts as nothing.
  static Clutter of(Paths paths);
};

/// Finds the sources and logs that nothing installed needs. While it exists, no install starts.
class Housekeeper {
 public:
  /// `leaving` are packages that count as removed already.
  Housekeeper(const Store& store, const std::vector<Installation>& leaving, const Report& report);

  /// Those with which no installed package, nor any tool that built one, would be built again. None, with a warning,
  /// if that cannot be told.
  Clutter unneeded_sources() const;
  /// Those of removed packages and failed builds, traces, and the output of finished Slurm jobs.
  Clutter unneeded_logs() const;

  void remove(const Clutter& clutter) const;

 private:
  Clutter keep_all_sources(const std::string& reason) const;

  const Store& store_;
  Report report_;
  Lease lease_;
  std::map<std::string, Holder> pinned_;
  std::vector<Installation> staying_;
};

}  // namespace cairn
