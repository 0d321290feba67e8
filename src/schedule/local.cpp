#include "schedule/local.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <thread>

#include <fmt/chrono.h>
#include <unistd.h>

#include "schedule/agenda.hpp"
#include "schedule/package_task.hpp"

namespace cairn {
namespace {

/// Runs ready packages, each on a thread of its own. The pool decides which of them move.
class Dispatcher {
 public:
  Dispatcher(const Facilities& facilities, const Nodes& work)
      : with_(facilities),
        demands_(demands_of(work, facilities.site)),
        agenda_(with_.plan, work, [&](const Node& node) {
          // A second for each package ranks unmeasured ones by the length of their chain.
          return 1 + demands_.at(&node).wall_seconds(with_.site.jobs);
        }) {}

  /// `on_failure` is called on this thread.
  void run(const std::function<void(const Node&, const Error&)>& on_failure) {
    start_ready();
    while (!running_.empty()) {
      forecast();
      for (const Ending& ending : wait_for_endings()) {
        if (ending.installed) agenda_.finish(*ending.node);
        if (ending.error) on_failure(*ending.node, *ending.error);
        demands_.erase(ending.node);
        start_ready(1);
        running_.erase(ending.node);
      }
    }
  }

  Nodes blocked() const { return agenda_.blocked(); }

 private:
  struct Running {
    std::unique_ptr<PackageTask> task;
    std::jthread thread;
  };

  struct Ending {
    const Node* node = nullptr;
    bool installed = false;
    std::optional<Error> error;
  };

  static std::map<const Node*, Demand> demands_of(const Nodes& work, const Site& site) {
    std::map<const Node*, Demand> demands;
    for (const Node* node : work) demands[node] = expected_demand(*node, site);
    return demands;
  }

  /// A few more start than can run, since some may have to wait for memory or for another process's lease.
  void start_ready(size_t leaving = 0) {
    if (with_.stop.stop_requested()) return;
    const size_t room = with_.site.jobs + 4 + leaving - running_.size();
    const auto paused = with_.pool.pause();
    for (const Node* node : agenda_.take_ready(room)) {
      Running& running = running_[node];
      running.task = std::make_unique<PackageTask>(with_, *node, demands_.at(node), agenda_.remaining_path(*node));
      running.thread = std::jthread([this, node, task = running.task.get()] { announce(attempt(*node, *task)); });
    }
  }

  Ending attempt(const Node& node, PackageTask& task) const {
    Ending ending{&node};
    try {
      task.run();
      ending.installed = true;
      return ending;
    } catch (const Stopped&) {
    } catch (const Error& error) {
      ending.error = contains(error.what(), node.name) ? error : error.during(node.label());
    } catch (const fs::filesystem_error& error) {
      ending.error = system_failure("use " + error.path1().string(), error.code().value()).during(node.label());
    } catch (const std::exception& error) {
      ending.error = failure("{}: {}", node.label(), error.what());
    }
    // Whatever breaks once processes are being killed says nothing about the package.
    if (with_.stop.stop_requested()) ending.error.reset();
    with_.report({Event::Kind::failed, node.label(), ending.error ? "failed" : "stopped"});
    return ending;
  }

  void announce(Ending ending) {
    const std::scoped_lock lock(mutex_);
    endings_.push_back(std::move(ending));
    ended_.notify_one();
  }

  std::vector<Ending> wait_for_endings() {
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, std::chrono::seconds(5), [&] { return !endings_.empty(); });
    return std::exchange(endings_, {});
  }

  void forecast() const {
    double cpu_seconds = 0;
    double longest = 0;
    for (const auto& [node, demand] : demands_) {
      if (demand.cpu_seconds == 0) continue;
      const double spent = running_.contains(node) ? with_.trace.cpu_seconds_of(node->name) : 0;
      const double share_done = std::min(1.0, spent / demand.cpu_seconds);
      cpu_seconds += demand.cpu_seconds * (1 - share_done);
      longest = std::max(longest, agenda_.remaining_path(*node) - share_done * demand.wall_seconds(with_.site.jobs));
    }
    const double seconds = std::max(longest, cpu_seconds / with_.site.jobs);
    with_.report({.kind = Event::Kind::forecast, .total = static_cast<std::uint64_t>(seconds)});
  }

  const Facilities& with_;
  std::map<const Node*, Demand> demands_;  ///< Of the packages that have not ended.
  Agenda agenda_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Ending> endings_;
  std::map<const Node*, Running> running_;
};

fs::path write_trace(const Trace& trace, const Plan& plan, const Site& site) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  fs::path file =
      site.root / "logs/traces" / fmt::format("{:%Y%m%dT%H%M%SZ}-{}-{}.json", now, site.host.name, getpid());
  write_file(file, trace.to_json(plan).dump());
  return file;
}

}  // namespace

LocalResult install_locally(const Plan& plan, const Nodes& work, const Site& site, const Store& store,
                            const SourceCache& sources, const LocalOptions& options, const Report& report,
                            const std::stop_token& stop) {
  const Sandbox sandbox(site);
  if (!sandbox.seals()) {
    report({.kind = Event::Kind::warning,
            .text = "building without a sandbox, in a clean environment: " + sandbox.obstacle() +
                    ". The audit still refuses the host's libraries, and the headers and CMake files that the build "
                    "says it read."});
  } else if (sandbox.shares_network()) {
    report({.text = "note: this host allows no network namespaces, so the sandbox hides files but not the network"});
  }

  std::stop_source halt;
  const std::stop_callback forward(stop, [&] { halt.request_stop(); });
  const Prefixes prefixes = store.prefixes(plan);
  const BinaryCache cache(site, options.signatures);
  Trace trace;
  JobPool pool(site.jobs, site.memory);
  const Facilities facilities{plan,    prefixes, site,  store,  sources,         cache,
                              sandbox, pool,     trace, report, halt.get_token()};

  LocalResult result;
  Dispatcher dispatcher(facilities, work);
  dispatcher.run([&](const Node& node, const Error& error) {
    result.failures.push_back({&node, error});
    if (options.keep_going) {
      report({.text = error.str()});  // The end of the run may be hours away.
    } else {
      halt.request_stop();
    }
  });
  result.blocked = dispatcher.blocked();
  result.summary = trace.summary(plan);
  try {
    result.trace = write_trace(trace, plan, site);
  } catch (const Error& error) {
    report({.kind = Event::Kind::warning, .text = error.what()});  // A full disk must not hide why a build failed.
  }
  return result;
}

}  // namespace cairn
