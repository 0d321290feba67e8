#include "slurm/executor.hpp"

#include <algorithm>
#include <chrono>

#include "slurm/batch.hpp"
#include "slurm/cluster_limits.hpp"
#include "slurm/steps.hpp"
#include "source/url.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

constexpr std::chrono::days longest_time_in_queue{14};

/// The cluster's, or this host's where there is no Slurm to ask, within what the user allows.
SlurmLimits job_limits(const SbatchOptions& sbatch, const Site& site, const SlurmOptions& options,
                       const Report& report) {
  const long memory = static_cast<long>(site.memory / mebibyte);
  SlurmLimits limits = cluster_limits(SlurmClient(sbatch.environment()), sbatch, report)
                           .value_or(SlurmLimits{.cores = site.jobs, .memory = memory, .largest_memory = memory});
  if (options.site.jobs > 0) lower_to(limits.cores, options.site.jobs);
  if (!options.site.memory.empty()) limits.cap_memory(memory);
  for (const std::string& time : {site.slurm.time_limit, sbatch.value("time")})
    lower_to(limits.minutes, parse_slurm_minutes(time).value_or(SlurmLimits::none));

  // What slurm.options asks for is what a job gets, and sbatch refuses two kinds of memory at once.
  if (const auto cores = parse_slurm_count(sbatch.value("cpus-per-task")))
    limits.cores = limits.fewest_cores = std::max(1L, *cores);
  if (sbatch.has("mem") || sbatch.has("mem-per-cpu") || sbatch.has("mem-per-gpu")) limits.memory = 0;
  return limits;
}

bool install_in_allocation(const InstallRun& run, const SlurmOptions& options, const std::vector<SlurmNode>& nodes) {
  const SlurmRun slurm_run(run.plan, run.site);
  const std::vector<SlurmJob> jobs = slurm_jobs(run.plan, run.site, {});
  slurm_run.prepare();
  run_slurm_steps(slurm_run, jobs, nodes, run.site, options, run.report, run.stop);
  if (run.stop.stop_requested()) return false;

  std::map<std::string, std::string> job_of;
  for (const SlurmJob& job : jobs) {
    for (const Node* package : job.packages) job_of[package->name] = job.name;
  }
  slurm_run.expect_installed(job_of);
  return true;
}

std::variant<Submission, FullQueue> try_to_submit(const InstallRun& run, const SlurmRun& slurm_run,
                                                  const SlurmOptions& options, const SlurmLimits& limits) {
  // One plan at a time, so that each sees what the others have queued and installed.
  const Lease lease = Lease::take(run.store, "slurm", run.report, run.stop);
  const SlurmBatch batch(slurm_run);
  const StringMap queued = batch.queued_elsewhere();
  Plan plan = run.plan;
  run.store.mark_installed(plan);
  slurm_run.prepare();
  return batch.submit(slurm_jobs(plan, run.site, limits, queued), options);
}

/// A limit on submitted jobs also counts the user's others, and the account's, so only a refusal tells the room left.
Submission submit_in_the_room_left(const InstallRun& run, const SlurmRun& slurm_run, const SlurmOptions& options,
                                   SlurmLimits limits) {
  while (!run.stop.stop_requested()) {
    auto outcome = try_to_submit(run, slurm_run, options, limits);
    if (auto* submission = std::get_if<Submission>(&outcome)) return std::move(*submission);
    const FullQueue& full = std::get<FullQueue>(outcome);
    if (full.room > 0) {
      limits.jobs = full.room;
      run.report({.text = fmt::format("Slurm took only {} of the jobs ({}); packing the work into as many", full.room,
                                      full.reason)});
      continue;
    }
    run.report({.text = fmt::format("Slurm takes no more jobs ({}); waiting for one of yours to end", full.reason)});
    if (!SlurmBatch(slurm_run).wait_for_room(run.stop)) {
      throw failure("Slurm takes no job from you ({}), although you have none in the queue", full.reason)
          .with_hint("the account's other users may have filled it; try again later, or set another slurm.account");
    }
  }
  throw failure("stopped before any job was queued");
}

/// The jobs to follow: those of an earlier command if any of them is left, or else new ones.
Submission attach_or_submit(const InstallRun& run, const SlurmRun& slurm_run, const SlurmOptions& options) {
  const SlurmBatch batch(slurm_run);
  if (std::optional<Submission> earlier = batch.unfinished()) {
    run.report({.text = fmt::format("attached to the jobs {}-*", slurm_run.name())});
    return std::move(*earlier);
  }

  // Jobs that are active but not recorded come from a command that was killed while it submitted.
  batch.cancel();
  for (const std::string& note : slurm_run.sbatch().notes()) run.report({.text = "note: " + note});
  const SlurmLimits limits = job_limits(slurm_run.sbatch(), run.site, options, run.report);
  pin_for(longest_time_in_queue, run.store, run.plan, slurm_run.name());
  try {
    Submission queued = submit_in_the_room_left(run, slurm_run, options, limits);
    if (queued.jobs.empty()) return queued;
    run.report({.text = fmt::format("queued {} job{} as {}-*{}; the output goes to {}", queued.jobs.size(),
                                    queued.jobs.size() == 1 ? "" : "s", slurm_run.name(),
                                    queued.cluster.empty() ? "" : " on the cluster " + queued.cluster,
                                    slurm_run.directory().string())});
    return queued;
  } catch (const Error&) {
    unpin(run.store, slurm_run.name());
    throw;
  }
}

}  // namespace

std::string SlurmExecutor::scripts(const Plan& plan, const Site& site) const {
  const SlurmRun slurm_run(plan, site);
  Strings warnings;
  const Report note = [&](const Event& event) { warnings.push_back("# " + join(lines_of(event.text), "\n# ") + "\n"); };
  const std::vector<SlurmJob> jobs = slurm_jobs(plan, site, job_limits(slurm_run.sbatch(), site, options_, note));
  Strings scripts;
  Strings ids;
  for (const SlurmJob& job : jobs) {
    scripts.push_back(redact_urls(slurm_run.script(job, ids, options_)));
    ids.push_back("<" + job.name + ">");
  }
  return scripts.empty() ? "" : join(scripts, "\n") + join(warnings, "");
}

bool SlurmExecutor::execute(const InstallRun& run) {
  const std::vector<SlurmNode> nodes = SlurmClient(run.site.host.environment).allocation();
  if (!nodes.empty() && !options_.detach) return install_in_allocation(run, options_, nodes);

  const SlurmRun slurm_run(run.plan, run.site);
  const Submission queued = attach_or_submit(run, slurm_run, options_);
  if (!queued.jobs.empty() && (options_.detach || !SlurmBatch(slurm_run).follow(queued, run.report, run.stop))) {
    run.report({Event::Kind::note, "", "the jobs keep running; repeat the command to follow them, or add --cancel"});
    return false;
  }
  unpin(run.store, slurm_run.name());

  std::map<std::string, std::string> job_of;
  for (const QueuedJob& job : queued.jobs) {
    for (const std::string& package : job.packages) job_of[package] = job.name;
  }
  slurm_run.expect_installed(job_of);
  return true;
}

size_t cancel_on_slurm(const Plan& plan, const Site& site) {
  const SlurmRun slurm_run(plan, site);
  const size_t count = SlurmBatch(slurm_run).cancel();
  unpin(Store(site), slurm_run.name());
  return count;
}

}  // namespace cairn
