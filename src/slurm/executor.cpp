#include "slurm/executor.hpp"

#include <algorithm>
#include <chrono>

#include "slurm/batch.hpp"
#include "slurm/steps.hpp"
#include "source/url.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

constexpr std::chrono::days longest_time_in_queue{14};

/// The partition's nodes, or this host where there is no Slurm to ask, within what the user allows.
SlurmLimits job_limits(const SlurmClient& client, const Site& site, const SlurmOptions& options) {
  SlurmLimits limits = client.limits(site.slurm.partition).value_or(SlurmLimits{site.jobs, site.memory});
  if (options.site.jobs > 0) limits.cores = std::min(limits.cores, options.site.jobs);
  if (!options.site.memory.empty()) limits.memory = std::min(limits.memory, site.memory);
  if (const auto minutes = parse_slurm_minutes(site.slurm.time_limit)) {
    limits.minutes = std::min(*minutes, limits.minutes.value_or(*minutes));
  }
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

/// The jobs to follow: those of an earlier command if any of them is left, or else new ones.
std::vector<QueuedJob> attach_or_submit(const InstallRun& run, const SlurmOptions& options, const SlurmClient& client) {
  const SlurmRun slurm_run(run.plan, run.site);
  const SlurmBatch batch(slurm_run, client);
  const Strings active = batch.active();
  std::vector<QueuedJob> jobs = batch.recorded();
  const auto is_active = [&](const QueuedJob& job) { return std::ranges::count(active, job.id) > 0; };
  if (std::ranges::any_of(jobs, is_active)) {
    run.report({Event::Kind::note, "", fmt::format("attached to the jobs {}-*", slurm_run.name())});
    return jobs;
  }

  // Jobs that are active but not recorded come from a command that was killed while it submitted.
  if (!active.empty()) batch.cancel();
  const std::vector<SlurmJob> wanted = slurm_jobs(run.plan, run.site, job_limits(client, run.site, options));
  if (wanted.size() == 1) return {};
  slurm_run.prepare();
  pin_for(longest_time_in_queue, run.store, run.plan, slurm_run.name());
  try {
    jobs = batch.submit(wanted, options);
  } catch (const Error&) {
    unpin(run.store, slurm_run.name());
    throw;
  }
  run.report({Event::Kind::note, "",
              fmt::format("queued {} jobs as {}-*; their output goes to {}", jobs.size(), slurm_run.name(),
                          slurm_run.directory().string())});
  return jobs;
}

}  // namespace

std::string SlurmExecutor::scripts(const Plan& plan, const Site& site) const {
  const SlurmRun slurm_run(plan, site);
  const std::vector<SlurmJob> jobs =
      slurm_jobs(plan, site, job_limits(SlurmClient(site.host.environment), site, options_));
  if (jobs.size() == 1) return "";
  Strings scripts;
  Strings ids;
  for (const SlurmJob& job : jobs) {
    scripts.push_back(redact_urls(slurm_run.script(job, ids, options_)));
    ids.push_back("<" + job.name + ">");
  }
  return join(scripts, "\n");
}

bool SlurmExecutor::execute(const InstallRun& run) {
  const SlurmClient client(run.site.host.environment);
  const std::vector<SlurmNode> nodes = client.allocation();
  if (!nodes.empty() && !options_.detach) return install_in_allocation(run, options_, nodes);

  const SlurmRun slurm_run(run.plan, run.site);
  const std::vector<QueuedJob> jobs = attach_or_submit(run, options_, client);
  if (!jobs.empty() && (options_.detach || !SlurmBatch(slurm_run, client).follow(jobs, run.report, run.stop))) {
    run.report({Event::Kind::note, "", "the jobs keep running; repeat the command to follow them, or add --cancel"});
    return false;
  }
  unpin(run.store, slurm_run.name());

  std::map<std::string, std::string> job_of;
  for (const QueuedJob& job : jobs) {
    for (const std::string& package : job.packages) job_of[package] = job.name;
  }
  slurm_run.expect_installed(job_of);
  return true;
}

size_t cancel_on_slurm(const Plan& plan, const Site& site) {
  const SlurmRun slurm_run(plan, site);
  const SlurmClient client(site.host.environment);
  const size_t count = SlurmBatch(slurm_run, client).cancel();
  unpin(Store(site), slurm_run.name());
  return count;
}

}  // namespace cairn
