#include "schedule/package_task.hpp"

#include <algorithm>
#include <csignal>

#include <sys/resource.h>

#include "audit/audit.hpp"
#include "audit/integrity_check.hpp"
#include "binary/run_path.hpp"
#include "site/limits.hpp"

namespace cairn {
namespace {

/// For a package that neither its recipe nor an earlier build has measured.
constexpr Bytes unmeasured_job = 256 * mebibyte;

JobSizes sizes_to_expect(const Demand& demand) {
  return {demand.sizes.compile ? demand.sizes.compile : unmeasured_job,
          demand.sizes.link ? demand.sizes.link : unmeasured_job};
}

double thread_cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return cpu_seconds_in(usage);
}

Bytes size_of_tree(const fs::path& directory) {
  Bytes size = 0;
  std::error_code unreadable;
  for (const auto& entry :
       fs::recursive_directory_iterator(directory, fs::directory_options::skip_permission_denied, unreadable)) {
    if (!entry.is_symlink() && entry.is_regular_file()) size += entry.file_size();
  }
  return size;
}

}  // namespace

PackageTask::PackageTask(const Facilities& facilities, const Node& node, const Demand& expected, double priority)
    : with_(facilities),
      node_(node),
      job_{with_.plan, node, with_.prefixes, with_.site},
      prober_(job_, with_.sandbox),
      crowd_(with_.site.jobs),
      // The gate sees only compilers that the build system launches. The limit bounds the jobs that it does not see.
      seat_(with_.pool, {priority, expected.jobs_at_once(with_.site)}, sizes_to_expect(expected),
            [this](const FinishedJob& job) { record_job(job); }) {}

void PackageTask::run() {
  const Lease lease = take_lease_and_seat();
  if (with_.store.is_installed(node_)) {
    with_.report({Event::Kind::finished, node_.label(), "installed by another process"});
    return;
  }

  if (mend_manifest()) {
    with_.report({Event::Kind::finished, node_.label(), "was whole but for its manifest, which is restored"});
    return;
  }

  const double start = monotonic_seconds();
  const auto close_trace = [&] {
    enter_phase(std::nullopt);
    with_.trace.add({Span::Kind::package, node_.name, node_.name, start, monotonic_seconds(), measured_.cpu_seconds});
  };
  const bool cached = node_.action == Action::cache;
  const fs::path stage = cached ? fs::path() : Stage::of(node_, with_.site).directory();
  try {
    with_.store.discard(node_);
    Json evidence;
    if (cached) {
      enter_phase(Phase::restore);
      with_.cache.restore(node_, with_.prefixes, with_.report, with_.stop);
      evidence["build"] = {{"system", "cache"}};
    } else {
      evidence["build"] = build(Stage(stage));
    }
    evidence["audit"] = audit(stage);
    enter_phase(Phase::commit);
    lease.confirm();
    with_.store.commit(with_.plan, node_, evidence);
    if (!cached) remove_tree(stage);
  } catch (...) {
    close_trace();
    lease.confirm();  // Without the lease, what is in the prefix is another builder's.
    with_.store.discard(node_);
    throw;
  }
  close_trace();
  with_.report({Event::Kind::finished, node_.label(),
                fmt::format("{} in {}", cached ? "restored from a cache" : "built",
                            format_duration(monotonic_seconds() - start))});
}

/// Stacks may be using the prefix, so it is not built again if its files are as they were when they passed the audit.
bool PackageTask::mend_manifest() const {
  const fs::path& prefix = job_.prefix();
  const std::optional<Installation> present = read_manifest(prefix);
  if ((present && !present->damaged) || !fs::exists(contents_file_of(prefix))) return false;
  Json evidence;
  try {
    if (!check_integrity(prefix, contents_file_of(prefix), node_.name).empty()) return false;
    evidence = parse_document(read_file(evidence_file_of(prefix)), evidence_file_of(prefix));
  } catch (const Error&) {
    return false;
  }
  with_.store.commit(with_.plan, node_, evidence);
  return true;
}

Lease PackageTask::take_lease_and_seat() {
  if (!seat_.wait_for_seat(with_.stop)) throw Stopped{};
  auto attempt = Lease::try_take(with_.store, node_.directory_name());
  if (Lease* lease = std::get_if<Lease>(&attempt)) return std::move(*lease);

  seat_.give_up_seat();
  Lease lease = Lease::take(with_.store, node_.directory_name(), with_.report, with_.stop);
  seat_.queue(crowd_);
  if (!seat_.wait_for_seat(with_.stop)) throw Stopped{};
  return lease;
}

Json PackageTask::build(const Stage& stage) {
  BuildLog log(log_path(node_, with_.site), [this](std::string_view line) { hear_line(line); });
  log.note(fmt::format("building {} into {}", node_.label(), job_.prefix().string()));
  confirm_gpu_targets();
  const BuildHooks hooks{[this](Phase phase) { enter_phase(phase); },
                         [&](const BuildStep& step) { return execute(step, stage); },
                         [&](const std::string& note) {
                           log.note(note);
                           with_.report({Event::Kind::note, node_.label(), note});
                         }};
  Json record = Builder(job_, with_.sandbox, stage, log, hooks).build(with_.sources);

  enter_phase(Phase::audit);
  make_run_paths_relative(job_.prefix(), with_.store.directory());
  measured_.stage = size_of_tree(stage.directory());
  record["cost"] = demand_to_json(measured_);
  if (job_.recipe().compiles() && !record.value("resumed", false)) remember_demand(node_, with_.site, measured_);
  return record;
}

void PackageTask::confirm_gpu_targets() {
  // The plan went by a table. A vendor's compiler may know other targets than the LLVM release it claims to be.
  for (const Node* input : node_.gpu_targets.empty() ? Nodes{} : with_.plan.build_inputs(node_)) {
    const fs::path clang = with_.prefixes.at(input->name) / "bin/clang";
    if (!input->instructions.gpu.llvm || !fs::exists(clang)) continue;
    Strings argv = {clang, "-###", "-x", "hip", "-nogpulib", "-nogpuinc", "-c", "/dev/null"};
    for (const GpuTarget& target : node_.gpu_targets) argv.push_back("--offload-arch=" + target.str());
    const Outcome outcome = cairn::run({.argv = argv});
    if (outcome.ok() && !contains(outcome.output, "error:")) continue;
    Excerpt excerpt;
    for (const std::string& line : lines_of(outcome.output)) excerpt.add(line);
    throw failure("{} cannot compile {} for {}:\n  | {}", input->label(), node_.label(),
                  format_gpu_targets(node_.gpu_targets), join(excerpt.lines(), "\n  | "))
        .with_hint("drop that target from amdgpu_target, or use a newer compiler");
  }
}

Json PackageTask::audit(const fs::path& stage) {
  enter_phase(Phase::audit);
  const auto probe = [this](const Strings& argv) {
    Outcome outcome = prober_.run(argv, with_.stop);
    phase_->cpu_seconds += outcome.cpu_seconds;
    return outcome;
  };
  const AuditResult result = audit_package(
      {with_.plan, node_, with_.prefixes, with_.site, stage, kept_logs(job_.prefix()), probe, !with_.sandbox.seals()});
  if (result.passed()) return result.evidence;
  BuildLog(log_path(node_, with_.site), {}).note(audit_failure(node_, result).str());
  throw audit_failure(node_, result);
}

Outcome PackageTask::execute(const BuildStep& step, const Stage& stage) {
  with_.report({Event::Kind::command, node_.label(), shell_line(step.argv)});
  while (true) {
    const std::uint64_t kills = oom_kill_count(with_.site.host.sysfs);
    Outcome outcome = execute_once(step, stage);
    if (outcome.ok()) return outcome;
    if (with_.stop.stop_requested()) throw Stopped{};
    if (oom_kill_count(with_.site.host.sysfs) == kills) return outcome;

    // Only make and its kin pick up where they were. Other steps start from fresh sources on the next run.
    // If make itself was the victim, nothing has deleted its half-written targets.
    if (crowd_ == 1 || step.phase != Phase::build || outcome.status == 128 + SIGKILL) {
      throw failure("{} ran out of memory in its {} step{}: the kernel killed a process of about {}", node_.label(),
                    name_of(step.phase), crowd_ == 1 ? ", even alone" : "", format_size(outcome.peak_memory))
          .with_hint("give the build more memory; finished objects are kept for the next run");
    }
    crowd_ /= 2;
    with_.report({Event::Kind::warning, node_.label(),
                  fmt::format("out of memory: the kernel killed a job; retrying with at most {} at once", crowd_)});
    stage.discard_unfinished_outputs();
    seat_.queue(crowd_);
    if (!seat_.wait_for_seat(with_.stop)) throw Stopped{};
  }
}

Outcome PackageTask::execute_once(const BuildStep& step, const Stage& stage) {
  if (with_.stop.stop_requested()) throw Stopped{};
  Outcome outcome;
  if (step.parallel) {
    seat_.serve(stage.control(), [&] { outcome = step.run(with_.stop); });
  } else {
    outcome = step.run(with_.stop);
  }
  phase_->cpu_seconds += outcome.cpu_seconds;
  phase_->peak_memory = std::max(phase_->peak_memory, outcome.peak_memory);
  // Custom commands pass no gate, so without any compile that did, the largest process stands for them.
  if (step.phase == Phase::build && measured_.sizes.compile == 0) measured_.sizes.compile = outcome.peak_memory;
  return outcome;
}

void PackageTask::enter_phase(std::optional<Phase> next) {
  const std::string phase = next ? name_of(*next) : "";
  if (phase_ && phase_->name == phase) return;
  const double now = monotonic_seconds();
  const double own_before = std::exchange(own_cpu_seconds_, thread_cpu_seconds());
  if (phase_) {
    phase_->end = now;
    phase_->cpu_seconds += own_cpu_seconds_ - own_before;
    measured_.cpu_seconds += phase_->cpu_seconds;
    if (phase_->name != "build") measured_.serial_seconds += phase_->cpu_seconds;
    with_.trace.add(*std::exchange(phase_, std::nullopt));
  }
  if (phase.empty()) return;
  phase_ = {Span::Kind::phase, node_.name, phase, now};
  with_.report({Event::Kind::phase, node_.label(), phase});
}

void PackageTask::record_job(const FinishedJob& job) {
  Bytes& largest = measured_.sizes.of(job.kind);
  largest = std::max(largest, job.usage.peak_memory);
  with_.trace.add({Span::Kind::job, node_.name, job.kind == JobKind::compile ? "compile" : "link", job.start, job.end,
                   job.usage.cpu_seconds, job.usage.peak_memory});
  if (!states_progress_) with_.report({Event::Kind::progress, node_.label(), "", ++jobs_done_});
}

void PackageTask::hear_line(std::string_view line) {
  with_.report({Event::Kind::output, node_.label(), std::string(line)});
  if (const std::optional<Progress> progress = progress_in(line)) {
    states_progress_ = true;
    with_.report({Event::Kind::progress, node_.label(), "", progress->done, progress->total});
  }
}

}  // namespace cairn
