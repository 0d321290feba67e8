#pragma once

#include <atomic>
#include <optional>
#include <stop_token>

#include "base/events.hpp"
#include "build/builder.hpp"
#include "cache/binary_cache.hpp"
#include "schedule/demand.hpp"
#include "schedule/job_pool.hpp"
#include "schedule/trace.hpp"
#include "store/lease.hpp"
#include "store/store.hpp"

namespace cairn {

/// What the packages of one installation share.
struct Facilities {
  const Plan& plan;
  const Prefixes& prefixes;
  const Site& site;
  const Store& store;
  const SourceCache& sources;
  const BinaryCache& cache;
  const Sandbox& sandbox;
  JobPool& pool;
  Trace& trace;
  const Report& report;
  std::stop_token stop;
};

/// Thrown through a package's work once it has been asked to stop.
struct Stopped {};

/// Takes one package into the store: lease, build or restore, audit, commit.
class PackageTask {
 public:
  /// Queues for a seat at once, and keeps it until destroyed, so that whatever it unblocks can queue first.
  PackageTask(const Facilities& facilities, const Node& node, const Demand& expected, double priority);

  /// Leaves the package installed, or throws and leaves nothing of it in the store.
  void run();

 private:
  bool mend_manifest() const;
  Lease take_lease_and_seat();
  Json build(const Stage& stage);
  Json audit(const fs::path& stage);
  void confirm_gpu_targets();
  Outcome execute(const BuildStep& step, const Stage& stage);
  Outcome execute_once(const BuildStep& step, const Stage& stage);
  void enter_phase(std::optional<Phase> next);
  void record_job(const FinishedJob& job);
  void hear_line(std::string_view line);

  const Facilities& with_;
  const Node& node_;
  BuildJob job_;
  Prober prober_;
  Demand measured_;
  std::optional<Span> phase_;
  double own_cpu_seconds_ = 0;  ///< Of this thread, when the phase began.
  std::atomic<std::uint64_t> jobs_done_ = 0;
  std::atomic<bool> states_progress_ = false;
  int crowd_;
  JobPool::Member seat_;
};

}  // namespace cairn
