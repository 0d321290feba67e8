#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "schedule/slots.hpp"
#include "step/control.hpp"

namespace cairn {

/// Seconds on a clock that never goes back.
double monotonic_seconds();

/// What one compile and one link of a package are expected to need. Each larger job that is seen raises it.
struct JobSizes {
  Bytes compile = 0;
  Bytes link = 0;

  Bytes& of(JobKind kind) { return kind == JobKind::compile ? compile : link; }
};

/// A compile or link that has ended.
struct FinishedJob {
  JobKind kind = JobKind::compile;
  double start = 0;
  double end = 0;
  JobUsage usage;
};

/// The slots and the memory that all builds share, nested ones included. To each make it is a jobserver; to each
/// compiler, a gate that opens in turn while the jobs' expected sizes fit the budget.
class JobPool {
 public:
  /// One package's place in the pool, from queueing for its first slot to giving it up.
  class Member {
   public:
    /// `on_job` is called on the pool's thread.
    Member(JobPool& pool, Slots::Claim claim, JobSizes sizes, std::function<void(const FinishedJob&)> on_job);
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member();

    /// False if asked to stop first.
    bool wait_for_slot(const std::stop_token& stop);
    void release_slot();
    /// Queues again, to run while the whole pool has at most `pool_limit` jobs.
    void queue(int pool_limit);

    /// Serves the makes and compilers that run under `control`, for as long as `work` takes.
    void serve(const Control& control, const std::function<void()>& work);

   private:
    friend JobPool;
    void stop_serving();

    JobPool& pool_;
    Slots::Id id_ = 0;
    Slots::Claim claim_;
    JobSizes sizes_;
    std::function<void(const FinishedJob&)> on_job_;
    bool has_slot_ = false;
    std::condition_variable_any slot_granted_;
    Descriptor offers_;
    Descriptor returns_;
    Descriptor gate_;
  };

  JobPool(int slots, Bytes memory);
  ~JobPool();

  /// While the result lives no slot is granted, so that members who join together are ranked together.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> pause() { return std::unique_lock(mutex_); }

 private:
  struct Job {
    Member* member = nullptr;
    Descriptor connection;
    std::optional<JobKind> kind;
    std::optional<Bytes> reserved;  ///< Set once admitted.
    double start = 0;
  };

  void keep(const std::stop_token& stop);
  void wait_for_events(std::unique_lock<std::recursive_mutex>& lock, int timeout_ms) const;
  void wake() const;
  void receive(Member& member, double now);
  /// False once the job is over.
  static bool receive(Job& job, double now);
  void admit_jobs(double now);
  bool grant_slots(double now);

  std::recursive_mutex mutex_;
  Slots slots_;
  Bytes memory_;
  Slots::Id next_id_ = 0;
  std::map<Slots::Id, Member*> members_;
  std::list<Job> jobs_;
  Descriptor wakeup_;
  std::jthread thread_;
};

}  // namespace cairn
