#include "schedule/slurm.hpp"

#include <algorithm>
#include <chrono>

#include "schedule/slurm_batch.hpp"
#include "schedule/slurm_steps.hpp"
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

bool install_in_allocation(const Plan& plan, const Site& site, const SlurmOptions& options,
                           const std::vector<SlurmNode>& nodes, const Report& report, const std::stop_token& stop) {
  const SlurmRun slurm_run(plan, site);
  const std::vector<SlurmJob> jobs = slurm_jobs(plan, site, {});
  slurm_run.prepare();
  run_slurm_steps(slurm_run, jobs, nodes, site, options, report, stop);
  if (stop.stop_requested()) return false;

  std::map<std::string, std::string> job_of;
  for (const SlurmJob& job : jobs) {
    for (const Node* package : job.packages) job_of[package->name] = job.name;
  }
  slurm_run.expect_installed(job_of);
  return true;
}

/// The jobs to follow: those of an earlier command if any of them is left, or else new ones.
std::vector<QueuedJob> attach_or_submit(const Plan& plan, const Site& site, const SlurmOptions& options,
                                        const SlurmClient& client, const Report& report) {
  const SlurmRun slurm_run(plan, site);
  const SlurmBatch batch(slurm_run, client);
  const Strings active = batch.active();
  std::vector<QueuedJob> jobs = batch.recorded();
  const auto is_active = [&](const QueuedJob& job) { return std::ranges::count(active, job.id) > 0; };
  if (std::ranges::any_of(jobs, is_active)) {
    report({Event::Kind::note, "", fmt::format("attached to the jobs {}-*", slurm_run.name())});
    return jobs;
  }

  // Jobs that are active but not recorded come from a command that was killed while it submitted.
  if (!active.empty()) batch.cancel();
  const std::vector<SlurmJob> wanted = slurm_jobs(plan, site, job_limits(client, site, options));
  if (wanted.size() == 1) return {};
  slurm_run.prepare();
  const Store store(site);
  pin_for(longest_time_in_queue, store, plan, slurm_run.name());
  try {
    jobs = batch.submit(wanted, options);
  } catch (const Error&) {
    unpin(store, slurm_run.name());
    throw;
  }
  report({Event::Kind::note, "",
          fmt::format("queued {} jobs as {}-*; their output goes to {}", jobs.size(), slurm_run.name(),
                      slurm_run.directory().string())});
  return jobs;
}

}  // namespace

std::string slurm_scripts(const Plan& plan, const Site& site, const SlurmOptions& options) {
  const SlurmRun slurm_run(plan, site);
  const std::vector<SlurmJob> jobs =
      slurm_jobs(plan, site, job_limits(SlurmClient(site.host.environment), site, options));
  if (jobs.size() == 1) return "";
  Strings scripts;
  Strings ids;
  for (const SlurmJob& job : jobs) {
    scripts.push_back(redact_urls(slurm_run.script(job, ids, options)));
    ids.push_back("<" + job.name + ">");
  }
  return join(scripts, "\n");
}

bool install_on_slurm(const Plan& plan, const Site& site, const SlurmOptions& options, const Report& report,
                      const std::stop_token& stop) {
  const SlurmClient client(site.host.environment);
  const std::vector<SlurmNode> nodes = client.allocation();
  if (!nodes.empty() && !options.detach) return install_in_allocation(plan, site, options, nodes, report, stop);

  const SlurmRun slurm_run(plan, site);
  const std::vector<QueuedJob> jobs = attach_or_submit(plan, site, options, client, report);
  if (!jobs.empty() && (options.detach || !SlurmBatch(slurm_run, client).follow(jobs, report, stop))) {
    report({Event::Kind::note, "", "the jobs go on; the same command attaches to them, and with --cancel ends them"});
    return false;
  }
  unpin(Store(site), slurm_run.name());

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
