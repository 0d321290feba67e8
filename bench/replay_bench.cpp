// A simulation: replays the jobs that real installations recorded, through cairn's own ReadyQueue and Slots, on more
// cores than the machine had. Usage: replay_bench TRACE...
//
// A trace does not say which job needed which. Here a run of compiles waits for the links before it, and a run of links
// for the compiles before it; time that a build spent outside compilers is spread evenly over its jobs.

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "base/json.hpp"
#include "schedule/ready_queue.hpp"
#include "schedule/slots.hpp"

namespace cairn {
namespace {

/// Jobs that may all run at once, by their seconds.
using Wave = std::deque<double>;
using Waves = std::deque<Wave>;

struct Recording {
  Plan plan;
  std::map<std::string, Waves> waves;
};

double total_of(const Wave& wave) { return std::accumulate(wave.begin(), wave.end(), 0.0); }

Waves waves_of_phase(const Json& phase, const Json& events) {
  const auto seconds = phase["args"]["cpu_seconds"].get<double>();
  const auto start = phase["ts"].get<long long>();
  Waves waves;
  std::string kind;
  double in_jobs = 0;
  double count = 0;
  for (const Json& job : events) {
    if (job.value("cat", "") != "job" || job["pid"] != phase["pid"]) continue;
    if (job["ts"] < start || job["ts"] > start + phase["dur"].get<long long>()) continue;
    if (std::exchange(kind, job["name"]) != job["name"]) waves.emplace_back();
    waves.back().push_back(job["args"]["cpu_seconds"]);
    in_jobs += waves.back().back();
    ++count;
  }
  if (waves.empty() && phase["name"] != "build") return {{seconds}};
  // A build made of custom commands only: taken as jobs of a second each.
  if (waves.empty()) return {Wave(static_cast<size_t>(seconds) + 1, seconds / (std::floor(seconds) + 1))};
  for (Wave& wave : waves) {
    for (double& job : wave) job += std::max(0.0, seconds - in_jobs) / count;
  }
  return waves;
}

void add_trace(Recording& recording, const fs::path& file) {
  const Json events = parse_document(read_file(file), file).at("traceEvents");
  for (const Json& package : events) {
    if (package.value("cat", "") != "package" || recording.plan.find(package["name"])) continue;
    Node node{.name = package["name"]};
    for (const std::string name : package["args"]["depends"]) {
      if (recording.plan.find(name)) node.edges.push_back({name});
    }
    Waves& waves = recording.waves[node.name];
    for (const Json& phase : events) {
      if (phase.value("cat", "") != "phase" || phase["pid"] != package["pid"]) continue;
      for (const Wave& wave : waves_of_phase(phase, events)) waves.push_back(wave);
    }
    recording.plan.roots.push_back(node.name);
    recording.plan.nodes.push_back(node);
  }
}

/// One package with `cores` to itself.
double seconds_alone(const Waves& waves, int cores) {
  double seconds = 0;
  for (const Wave& wave : waves) {
    std::vector<double> lanes(std::min<size_t>(cores, wave.size()));
    for (const double job : wave) *std::ranges::min_element(lanes) += job;
    seconds += std::ranges::max(lanes);
  }
  return seconds;
}

/// Stands in for the processes: each package behaves as make does towards a jobserver.
class Simulation {
 public:
  Simulation(const Recording& recording, int cores)
      : recording_(recording),
        slots_(cores),
        queue_(recording.plan, pending_nodes(recording.plan),
               [&](const Node& node) { return seconds_alone(recording.waves.at(node.name), cores); }) {}

  double seconds() {
    for (join_ready(); !builds_.empty(); now_ += tick) {
      for (auto build = builds_.begin(); build != builds_.end();) {
        build = advance(build->first, build->second) ? std::next(build) : builds_.erase(build);
      }
      join_ready();
      while (const auto grant = slots_.grant(now_)) builds_.at(grant->id).seated = true;
    }
    return now_;
  }

 private:
  static constexpr double tick = 0.001;  // As often as the real pool looks at a fresh offer.

  struct Make {
    Waves waves;
    std::vector<double> ends;
    bool seated = false;
    bool started = false;
  };

  void join_ready() {
    for (const Node* node : queue_.take_ready()) {
      const auto id = static_cast<Slots::Id>(node - recording_.plan.nodes.data());
      builds_[id] = {recording_.waves.at(node->name)};
      slots_.join(id, {queue_.remaining_path(*node)});
    }
  }

  /// False once the package is done.
  bool advance(Slots::Id id, Make& make) {
    if (!make.seated) return true;
    const size_t running = make.ends.size();
    std::erase_if(make.ends, [&](double end) { return end <= now_; });
    const size_t freed = running - std::max(make.ends.size(), std::min<size_t>(running, 1));
    if (freed > 0) slots_.given_back(id, static_cast<int>(freed));
    if (make.ends.empty() && (!make.started || make.waves.front().empty())) {
      if (std::exchange(make.started, true)) make.waves.pop_front();
      if (make.waves.empty()) {
        slots_.leave(id);
        queue_.finish(recording_.plan.nodes[id]);
        return false;
      }
      slots_.set_parallel(id, make.waves.front().size() > 1);
    }
    Wave& wave = make.waves.front();
    if (!wave.empty() && (make.ends.empty() || slots_.has_offer(id))) {
      if (!make.ends.empty()) slots_.offer_taken(id);
      make.ends.push_back(now_ + wave.front());
      wave.pop_front();
    }
    if (slots_.should_withdraw(id, now_)) slots_.offer_withdrawn(id, now_);
    return true;
  }

  const Recording& recording_;
  Slots slots_;
  ReadyQueue queue_;
  std::map<Slots::Id, Make> builds_;
  double now_ = 0;
};

void report_on(const Recording& recording) {
  const ReadyQueue unlimited(recording.plan, pending_nodes(recording.plan),
                             [&](const Node& node) { return seconds_alone(recording.waves.at(node.name), 1'000'000); });
  fmt::print("simulated cores | cairn s | lower bound s | ratio | one after another s | speed-up\n");
  for (const int cores : {16, 64, 128}) {
    double work = 0;
    double path = 0;
    double baseline = 0;
    for (const Node& node : recording.plan.nodes) {
      for (const Wave& wave : recording.waves.at(node.name)) work += total_of(wave);
      path = std::max(path, unlimited.remaining_path(node));
      baseline += seconds_alone(recording.waves.at(node.name), cores);
    }
    const double bound = std::max(work / cores, path);
    const double seconds = Simulation(recording, cores).seconds();
    fmt::print("{:15} | {:7.1f} | {:13.1f} | {:5.2f} | {:19.1f} | {:8.2f}\n", cores, seconds, bound, seconds / bound,
               baseline, baseline / seconds);
  }
}

}  // namespace
}  // namespace cairn

int main(int argc, char** argv) try {
  cairn::Recording recording;
  for (int i = 1; i < argc; ++i) cairn::add_trace(recording, argv[i]);
  cairn::report_on(recording);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
