#include "slurm/batch.hpp"

#include <algorithm>
#include <chrono>

#include "base/json.hpp"
#include "base/threads.hpp"

namespace cairn {
namespace {

/// Every query loads the cluster's one controller, so they thin out while nothing happens.
class PollingPause {
 public:
  void shorten() { pause_ = shortest; }

  /// False if `stop` cut it short.
  bool wait(const std::stop_token& stop = {}) {
    return pause_unless_stopped(std::exchange(pause_, std::min(pause_ * 6 / 5, longest)), stop);
  }

 private:
  static constexpr std::chrono::milliseconds shortest{500};
  static constexpr std::chrono::milliseconds longest{30000};
  std::chrono::milliseconds pause_ = shortest;
};

/// A controller that restarts is silent for a while; this many queries take about three minutes.
constexpr int unanswered_queries_tolerated = 24;

std::optional<Event> job_news(const QueuedJob& job, const SlurmJobState& before, const SlurmJobState& now) {
  const auto event = [&](Event::Kind kind, const std::string& text) { return Event{kind, job.name, text}; };
  if (now.state == "COMPLETED") return event(Event::Kind::finished, "completed in job " + job.id);
  if (now.state == "RUNNING")
    return event(Event::Kind::phase, fmt::format("running on {} in job {}", now.place, job.id));
  if (!now.active()) return event(Event::Kind::failed, fmt::format("job {} ended as {}", job.id, now.state));
  if (now.state != "PENDING") return std::nullopt;
  if (before.state == "RUNNING") {
    return event(Event::Kind::phase,
                 fmt::format("job {} stopped on {} and is queued to continue", job.id, before.place));
  }
  if (now.place == "(Dependency)" || now.place == "(None)") return std::nullopt;
  return event(Event::Kind::phase, fmt::format("waiting in job {} {}", job.id, now.place));
}

/// Reports how `queue` differs from `seen`, and brings that up to date. Returns whether it differed.
bool report_changes(const std::vector<QueuedJob>& jobs, const SlurmQueue& queue, SlurmQueue& seen,
                    const Report& report) {
  bool changed = false;
  for (const QueuedJob& job : jobs) {
    const auto found = queue.find(job.id);
    if (found == queue.end() || found->second.state == "COMPLETING") continue;
    const SlurmJobState& now = found->second;
    SlurmJobState& before = seen[job.id];
    if (now.state == before.state && (now.place == before.place || !now.active())) continue;
    if (const auto event = job_news(job, before, now)) report(*event);
    before = now;
    changed = true;
  }
  return changed;
}

}  // namespace

Strings SlurmBatch::active() const {
  Strings ids;
  for (const auto& [id, job] : client_.jobs(run_.name())) {
    if (job.active()) ids.push_back(id);
  }
  return ids;
}

std::vector<QueuedJob> SlurmBatch::submit(const std::vector<SlurmJob>& jobs, const SlurmOptions& options) const {
  std::vector<QueuedJob> queued;
  Strings ids;
  try {
    for (const SlurmJob& job : jobs) {
      ids.push_back(client_.submit(run_.script(job, ids, options)));
      queued.push_back({ids.back(), job.name, {}});
      for (const Node* package : job.packages) queued.back().packages.push_back(package->name);
    }
    record(queued);
  } catch (const Error&) {
    if (!ids.empty()) cancel();
    throw;
  }
  return queued;
}

void SlurmBatch::record(const std::vector<QueuedJob>& jobs) const {
  Json list = Json::array();
  for (const QueuedJob& job : jobs) list.push_back({{"id", job.id}, {"name", job.name}, {"packages", job.packages}});
  publish_file(run_.directory() / "jobs.json", json_text({{"format", 1}, {"jobs", list}}));
}

std::vector<QueuedJob> SlurmBatch::recorded() const {
  const fs::path file = run_.directory() / "jobs.json";
  const auto text = read_file_if_present(file);
  if (!text) return {};
  return decode_document(*text, file.string(), [](const Json& document) {
    std::vector<QueuedJob> jobs;
    for (const Json& job : document.at("jobs")) {
      jobs.push_back(
          {job.at("id").get<std::string>(), job.at("name").get<std::string>(), job.at("packages").get<Strings>()});
    }
    return jobs;
  });
}

bool SlurmBatch::follow(const std::vector<QueuedJob>& jobs, const Report& report, const std::stop_token& stop) const {
  SlurmQueue seen;
  PollingPause pause;
  int unanswered = 0;
  do {
    try {
      const SlurmQueue queue = client_.jobs(run_.name());
      unanswered = 0;
      if (report_changes(jobs, queue, seen, report)) pause.shorten();
      if (std::ranges::none_of(queue, [](const auto& job) { return job.second.active(); })) return true;
    } catch (const Error& error) {
      if (++unanswered == 1) report({Event::Kind::warning, "", std::string(error.what()) + "\nasking again"});
      if (unanswered == unanswered_queries_tolerated)
        throw error.with_hint("the jobs go on; the same command attaches");
    }
  } while (pause.wait(stop));
  return false;
}

size_t SlurmBatch::cancel() const {
  Strings ids = active();
  const size_t count = ids.size();
  // A job that requeues itself as it is cancelled is still there in the next round.
  for (PollingPause pause; !ids.empty(); ids = active()) {
    client_.cancel(ids);
    pause.wait();
  }
  return count;
}

}  // namespace cairn
