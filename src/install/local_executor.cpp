#include "install/local_executor.hpp"

#include <condition_variable>
#include <thread>

#include <fmt/chrono.h>
#include <unistd.h>

#include "install/package_task.hpp"

namespace cairn {
namespace {

/// Gives each started package a thread. The job pool decides which of them move.
class Threads : public Workers {
 public:
  explicit Threads(BuildHost& host) : host_(host) {
    for (const Node* node : run_.work) unfinished_[node] = expected_cost(*node, run_.site);
  }
  ~Threads() override { host_.stop.request_stop(); }

  void start(const Nodes& ready, const ReadyQueue& queue) override {
    const auto paused = host_.pool.pause();
    for (const Node* node : ready) {
      Running& running = running_[node];
      PackageTask& task = running.task.emplace(host_, *node, queue.remaining_path(*node));
      running.thread = std::jthread([this, node, &task] {
        const PackageResult result = attempt(*node, task);
        const std::scoped_lock lock(mutex_);
        results_.push_back(result);
        ended_.notify_one();
      });
    }
  }

  std::vector<PackageResult> wait(const ReadyQueue& queue) override {
    // A package frees its slot only now, when those that it unblocked have queued and can compete for it.
    std::erase_if(running_, [&](const auto& entry) { return !unfinished_.contains(entry.first); });
    forecast(queue);
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, std::chrono::seconds(5), [&] { return !results_.empty(); });
    for (const PackageResult& result : results_) unfinished_.erase(result.node);
    return std::exchange(results_, {});
  }

  void stop() override { host_.stop.request_stop(); }

 private:
  struct Running {
    std::optional<PackageTask> task;
    std::jthread thread;
  };

  PackageResult attempt(const Node& node, PackageTask& task) const {
    PackageResult result{&node};
    try {
      run_.report({Event::Kind::finished, node.label(), install_package(run_, node, task)});
      return {&node, true};
    } catch (const Stopped&) {
    } catch (const std::exception&) {
      const Error error = current_error();
      result.error = contains(error.what(), node.name) ? error : error.during(node.label());
    }
    task.meter().finish();
    // Whatever breaks once processes are being killed says nothing about the package.
    if (host_.stop.stop_requested()) result.error.reset();
    run_.report({Event::Kind::failed, node.label(), result.error ? "failed" : "stopped"});
    return result;
  }

  void forecast(const ReadyQueue& queue) const {
    double cpu_seconds = 0;
    double longest = 0;
    for (const auto& [node, cost] : unfinished_) {
      if (cost.cpu_seconds == 0) continue;
      const double spent = running_.contains(node) ? host_.trace.cpu_seconds_of(node->name) : 0;
      const double share_done = std::min(1.0, spent / cost.cpu_seconds);
      cpu_seconds += cost.cpu_seconds * (1 - share_done);
      longest = std::max(longest, queue.remaining_path(*node) - share_done * cost.wall_seconds(run_.site.jobs));
    }
    const double seconds = std::max(longest, cpu_seconds / run_.site.jobs);
    run_.report({.kind = Event::Kind::forecast, .total = static_cast<std::uint64_t>(seconds)});
  }

  BuildHost& host_;
  const InstallRun& run_ = host_.run;
  std::map<const Node*, BuildCost> unfinished_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<PackageResult> results_;
  std::map<const Node*, Running> running_;
};

void report_sandbox(const Sandbox& sandbox, const Report& report) {
  if (!sandbox.is_active()) {
    report({.kind = Event::Kind::warning,
            .text = "building without a sandbox, in a clean environment: " + sandbox.obstacle() +
                    ". The audit still refuses the host's libraries, and the headers and CMake files that the build "
                    "says it read."});
  } else if (sandbox.shares_network()) {
    report({.text = "note: this host allows no network namespaces, so the sandbox hides files but not the network"});
  }
}

void report_trace(const Trace& trace, const InstallRun& run) try {
  const TraceSummary summary = trace.summary(run.plan);
  if (summary.wall_seconds == 0) return;
  const int jobs = run.site.jobs;
  const fs::path file =
      run.site.root / "logs/traces" /
      fmt::format("{:%Y%m%dT%H%M%SZ}-{}-{}.json", fmt::gmtime(std::time(nullptr)), run.site.host.name, getpid());
  write_file(file, trace.to_json(run.plan).dump());
  run.report({.text = fmt::format("wall {}, CPU {}, {:.0f}% of {} {}, peak memory {}\ncritical path {}: {}\ntrace: {}",
                                  format_duration(summary.wall_seconds), format_duration(summary.cpu_seconds),
                                  100 * summary.cpu_seconds / (summary.wall_seconds * jobs), jobs,
                                  jobs == 1 ? "core" : "cores", format_size(summary.peak_memory),
                                  format_duration(summary.critical_seconds), join(summary.critical_path, " > "),
                                  file.string())});
} catch (const Error& error) {
  run.report({.kind = Event::Kind::warning, .text = error.what()});  // A full disk must not hide why a build failed.
}

}  // namespace

bool LocalExecutor::execute(const InstallRun& run) {
  BuildHost host{run};
  const std::stop_callback forward(run.stop, [&] { host.stop.request_stop(); });
  report_sandbox(host.sandbox, run.report);
  try {
    Threads threads(host);
    run_in_order(run, threads);
  } catch (const Error&) {
    report_trace(host.trace, run);
    throw;
  }
  report_trace(host.trace, run);
  return !run.stop.stop_requested();
}

}  // namespace cairn
