#include "kernels/dispatch.hpp"

#include <list>
#include <thread>

#include <sched.h>

#include "kernels/work_group.hpp"

namespace vgpu {
namespace {

using Progress = WorkGroup::Progress;

/// A group that runs this long may be waiting for one that has not started, so its thread takes on another.
constexpr u64 group_slice = 200'000;
/// A shorter kernel is over before other threads could help.
constexpr u64 worth_sharing = 10'000;
constexpr std::chrono::microseconds nap(50);

u32 usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : compute_units;
}

u64 thread_nanoseconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * u64{1'000'000'000} + used.tv_nsec;
}

/// Groups start in order, as on hardware, which scans that look back at earlier groups rely on.
class Dispatch {
 public:
  Dispatch(Device& device, const Launch& launch, const std::atomic<bool>& stopped)
      : device_(device), launch_(launch), stopped_(stopped), program_(device.program()), groups_(launch.groups()) {
    const u32 waves = launch.private_bytes > 0 ? launch.scratch.waves : compute_units * waves_per_compute_unit;
    slots_ = std::max(waves / launch.waves_in(launch.group), 1U);
  }

  Effort run() {
    work(true);
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
    return effort_;
  }

 private:
  /// The groups of one thread.
  struct Share {
    DeviceMemory memory;
    std::list<WorkGroup> resident{};
    u64 executed = 0;
  };

  void work(bool recruits) {
    const u64 began = thread_nanoseconds();
    Share share{device_.memory()};
    std::exception_ptr failure;
    try {
      for (admit(share); !share.resident.empty() && !stopped_ && !failed_;) {
        run_round(share);
        if (recruits && share.executed >= worth_sharing) {
          recruits = false;
          recruit();
        }
      }
    } catch (...) {
      failure = std::current_exception();
      failed_ = true;
    }
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = failure;
    effort_.instructions += share.executed;
    effort_.cpu_nanoseconds += thread_nanoseconds() - began;
  }

  void run_round(Share& share) {
    share.memory.refresh();
    bool any_finished = false;
    bool all_asleep = true;
    for (auto group = share.resident.begin(); group != share.resident.end();) {
      const Progress progress = group->run(share.executed, share.executed + group_slice);
      any_finished |= progress == Progress::finished;
      all_asleep &= progress == Progress::asleep;
      group = progress == Progress::finished && !start_next(*group) ? share.resident.erase(group) : std::next(group);
    }
    if (!any_finished && !admit(share) && all_asleep) std::this_thread::sleep_for(nap);
  }

  bool admit(Share& share) {
    if (next_group_ >= groups_ || next_slot_ >= slots_) return false;
    const u32 slot = next_slot_++;
    if (slot >= slots_) return false;
    if (start_next(share.resident.emplace_back(launch_, *program_, device_.hardware(), share.memory, slot)))
      return true;
    share.resident.pop_back();
    return false;
  }

  bool start_next(WorkGroup& group) {
    const u64 number = next_group_++;
    if (number < groups_) group.start(number);
    return number < groups_;
  }

  /// One thread for each compute unit at most, which spares the other users of a login node.
  void recruit() {
    const u64 waiting = groups_ - std::min<u64>(next_group_, groups_);
    const u64 wanted = std::min<u64>(std::min(usable_cpus(), compute_units) - 1, waiting);
    while (helpers_.size() < wanted) helpers_.emplace_back([this] { work(false); });
  }

  Device& device_;
  const Launch& launch_;
  const std::atomic<bool>& stopped_;
  const std::shared_ptr<Program> program_;
  const u64 groups_;
  u32 slots_;
  std::atomic<u64> next_group_{0};
  std::atomic<u32> next_slot_{0};
  std::atomic<bool> failed_{false};
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  Effort effort_;
};

}  // namespace

Effort run_kernel(Device& device, const Launch& launch, const std::atomic<bool>& stopped) {
  if (field(launch.kernel.rsrc1, 12, 4) != 0) throw Unsupported("only rounding to the nearest is implemented");
  return Dispatch(device, launch, stopped).run();
}

}  // namespace vgpu
