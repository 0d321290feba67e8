#pragma once

#include <atomic>

#include "build/phase.hpp"
#include "install/build_host.hpp"
#include "schedule/build_cost.hpp"

namespace cairn {

/// Measures one package's work, for the trace, the progress display and the next estimate.
class PackageMeter {
 public:
  PackageMeter(BuildHost& host, const Node& node) : host_(host), node_(node) {}

  /// Call it on the package's own thread, whose CPU time counts too.
  void enter(Phase phase);
  /// Ends the last phase, and returns the seconds since the first began.
  double finish();

  void add_process(const Outcome& outcome);
  /// A compile or link, on the pool's thread.
  void add_job(const FinishedJob& job);
  void add_output(std::string_view line);

  const BuildCost& cost() const { return cost_; }

 private:
  void end_phase();

  BuildHost& host_;
  const Node& node_;
  BuildCost cost_;
  std::optional<Phase> phase_;
  Span span_;
  double start_ = 0;
  std::atomic<std::uint64_t> jobs_done_ = 0;
  std::atomic<bool> prints_progress_ = false;
};

}  // namespace cairn
