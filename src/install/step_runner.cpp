#include "install/step_runner.hpp"

#include <csignal>

#include "site/limits.hpp"

namespace cairn {
namespace {

JobSizes sizes_to_expect(const JobSizes& measured) {
  constexpr Bytes unmeasured = 256 * mebibyte;
  return {measured.compile ? measured.compile : unmeasured, measured.link ? measured.link : unmeasured};
}

}  // namespace

StepRunner::StepRunner(BuildHost& host, const Node& node, PackageMeter& meter, double priority)
    : host_(host),
      node_(node),
      meter_(meter),
      // The pool admits only the compilers that the build system launches. The limit bounds the other jobs.
      member_(host.pool, {priority, expected_.jobs_at_once(host.run.site)}, sizes_to_expect(expected_.sizes),
              [&meter](const FinishedJob& job) { meter.add_job(job); }) {}

void StepRunner::wait_for_slot() {
  if (!member_.wait_for_slot(host_.stop.get_token())) throw Stopped{};
}

void StepRunner::requeue() {
  member_.queue(pool_limit_);
  wait_for_slot();
}

Outcome StepRunner::run(const BuildStep& step, const Stage& stage) {
  host_.run.report({Event::Kind::command, node_.label(), shell_line(step.argv)});
  while (true) {
    const std::uint64_t kills = oom_kill_count(host_.run.site.host.sysfs);
    Outcome outcome = run_once(step, stage);
    if (outcome.ok()) return outcome;
    if (host_.stop.stop_requested()) throw Stopped{};
    if (oom_kill_count(host_.run.site.host.sysfs) == kills) return outcome;

    // Only make and its kin pick up where they were. Other steps start from fresh sources on the next run.
    // If make itself was the victim, nothing has deleted its half-written targets.
    if (pool_limit_ == 1 || step.phase != Phase::build || outcome.status == 128 + SIGKILL) {
      throw failure("{} ran out of memory in its {} step{}: the kernel killed a process of about {}", node_.label(),
                    name_of(step.phase), pool_limit_ == 1 ? ", even alone" : "", format_size(outcome.peak_memory))
          .with_hint("give the build more memory, and run the same command again");
    }
    pool_limit_ /= 2;
    host_.run.report(
        {Event::Kind::warning, node_.label(),
         fmt::format("out of memory: the kernel killed a job; retrying with at most {} at once", pool_limit_)});
    stage.discard_unfinished_outputs();
    requeue();
  }
}

Outcome StepRunner::run_once(const BuildStep& step, const Stage& stage) {
  if (host_.stop.stop_requested()) throw Stopped{};
  Outcome outcome;
  const auto work = [&] { outcome = step.run(host_.stop.get_token()); };
  step.parallel ? member_.serve(stage.control(), work) : work();
  meter_.add_process(outcome);
  return outcome;
}

}  // namespace cairn
