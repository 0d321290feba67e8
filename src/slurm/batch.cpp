#include "slurm/batch.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/threads.hpp"
#include "plan/lock_file.hpp"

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
  if (now.is_stuck()) {
    return event(Event::Kind::warning,
                 fmt::format("job {} cannot start as it is {}; add --cancel, and then change -j, --memory or [slurm]",
                             job.id, now.place));
  }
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

Strings SlurmBatch::clusters_in_use() const {
  Strings clusters = client_.clusters(run_.sbatch().value("clusters"));
  const Submission last = recorded_submission(run_.directory());
  std::erase(clusters, last.cluster);
  if (!last.jobs.empty() || clusters.empty()) clusters.insert(clusters.begin(), last.cluster);
  return clusters;
}

Strings SlurmBatch::active_on(const std::string& cluster) const {
  Strings ids;
  for (const auto& [id, job] : client_.on(cluster).jobs(run_.name())) {
    if (job.active()) ids.push_back(id);
  }
  return ids;
}

std::optional<Submission> SlurmBatch::unfinished() const {
  const std::vector<QueuedJob> jobs = recorded_submission(run_.directory()).jobs;
  if (jobs.empty()) return std::nullopt;
  for (const std::string& cluster : clusters_in_use()) {
    const Strings active = active_on(cluster);
    const auto is_active = [&](const QueuedJob& job) { return std::ranges::count(active, job.id) > 0; };
    if (std::ranges::any_of(jobs, is_active)) return Submission{cluster, jobs};
  }
  return std::nullopt;
}

StringMap SlurmBatch::queued_elsewhere() const {
  // A job can wait only for those of its own cluster, and of several, sbatch has yet to choose.
  const Strings clusters = client_.clusters(run_.sbatch().value("clusters"));
  if (clusters.size() != 1) return {};
  SlurmQueue queue = client_.on(clusters.front()).jobs("cairn-");
  std::erase_if(queue, [](const auto& job) { return !job.second.active() || job.second.is_stuck(); });
  std::set<std::string> runs;
  for (const auto& job : queue) runs.insert(job.second.name.substr(0, run_.name().size()));
  runs.erase(run_.name());

  StringMap ids;
  for (const std::string& name : runs) {
    const fs::path directory = run_.directory().parent_path() / name;
    const Submission other = recorded_submission(directory);
    if (other.jobs.empty() || other.cluster != clusters.front()) continue;
    const fs::path lock = directory / run_.lock_file().filename();
    const Plan plan = parse_lock(read_file(lock), lock);
    for (const QueuedJob& job : other.jobs) {
      if (!queue.contains(job.id)) continue;
      for (const std::string& package : job.packages) ids[plan.at(package).hash] = job.id;
    }
  }
  return ids;
}

std::variant<Submission, FullQueue> SlurmBatch::submit(const std::vector<SlurmJob>& jobs,
                                                       const SlurmOptions& options) const {
  Submission queued;
  const auto withdraw = [&] {
    if (!queued.jobs.empty()) cancel_on(queued.cluster);
  };
  try {
    for (const SlurmJob& job : jobs) {
      // Given several clusters, sbatch would choose anew for each job, but `afterok` holds only within one.
      const auto answer =
          client_.on(queued.cluster).submit(run_.script(job, texts_of(queued.jobs, &QueuedJob::id), options));
      if (const auto* limit = std::get_if<SubmitLimit>(&answer)) {
        withdraw();
        return FullQueue{std::ssize(queued.jobs), limit->reason};
      }
      queued.cluster = std::get<AcceptedJob>(answer).cluster;
      queued.jobs.push_back({std::get<AcceptedJob>(answer).id, job.name, texts_of(job.packages, &Node::name)});
    }
    record_submission(run_.directory(), queued);
  } catch (const Error&) {
    withdraw();
    throw;
  }
  return queued;
}

bool SlurmBatch::wait_for_room(const std::stop_token& stop) const {
  const auto count_jobs = [&] {
    std::ptrdiff_t count = 0;
    for (const std::string& cluster : client_.clusters(run_.sbatch().value("clusters")))
      count += std::ranges::count_if(client_.on(cluster).jobs(""), [](const auto& job) { return job.second.active(); });
    return count;
  };
  const auto before = count_jobs();
  if (before == 0) return false;
  for (PollingPause pause; pause.wait(stop) && count_jobs() >= before;) continue;
  return true;
}

bool SlurmBatch::follow(const Submission& submission, const Report& report, const std::stop_token& stop) const {
  SlurmQueue seen;
  PollingPause pause;
  int unanswered = 0;
  do {
    try {
      const SlurmQueue queue = client_.on(submission.cluster).jobs(run_.name());
      unanswered = 0;
      if (report_changes(submission.jobs, queue, seen, report)) pause.shorten();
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
  size_t count = 0;
  for (const std::string& cluster : clusters_in_use()) count += cancel_on(cluster);
  return count;
}

size_t SlurmBatch::cancel_on(const std::string& cluster) const {
  Strings ids = active_on(cluster);
  const size_t count = ids.size();
  // A job that requeues itself as it is cancelled is still there in the next round.
  for (PollingPause pause; !ids.empty(); ids = active_on(cluster)) {
    client_.on(cluster).cancel(ids);
    pause.wait();
  }
  return count;
}

}  // namespace cairn
