#include "install/package_meter.hpp"

#include <sys/resource.h>

#include "build/log.hpp"

namespace cairn {
namespace {

double thread_cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return cpu_seconds_in(usage);
}

}  // namespace

void PackageMeter::enter(Phase phase) {
  if (phase_ == phase) return;
  if (phase_) end_phase();
  span_ = {Span::Kind::phase, node_.name, name_of(phase), monotonic_seconds(), 0, -thread_cpu_seconds()};
  if (!phase_) start_ = span_.start;
  phase_ = phase;
  host_.run.report({Event::Kind::phase, node_.label(), span_.name});
}

void PackageMeter::end_phase() {
  span_.end = monotonic_seconds();
  span_.cpu_seconds += thread_cpu_seconds();
  cost_.cpu_seconds += span_.cpu_seconds;
  if (phase_ != Phase::build) cost_.serial_seconds += span_.cpu_seconds;
  host_.trace.add(span_);
}

double PackageMeter::finish() {
  if (!phase_) return 0;
  end_phase();
  phase_.reset();
  host_.trace.add({Span::Kind::package, node_.name, node_.name, start_, span_.end, cost_.cpu_seconds});
  return span_.end - start_;
}

void PackageMeter::add_process(const Outcome& outcome) {
  span_.cpu_seconds += outcome.cpu_seconds;
  span_.peak_memory = std::max(span_.peak_memory, outcome.peak_memory);
  // The pool does not see custom commands, so without any compile that it saw, the largest process stands for them.
  if (phase_ == Phase::build && cost_.sizes.compile == 0) cost_.sizes.compile = outcome.peak_memory;
}

void PackageMeter::add_job(const FinishedJob& job) {
  Bytes& largest = cost_.sizes.of(job.kind);
  largest = std::max(largest, job.usage.peak_memory);
  host_.trace.add({Span::Kind::job, node_.name, job.kind == JobKind::compile ? "compile" : "link", job.start, job.end,
                   job.usage.cpu_seconds, job.usage.peak_memory});
  if (!prints_progress_) host_.run.report({Event::Kind::progress, node_.label(), "", ++jobs_done_});
}

void PackageMeter::add_output(std::string_view line) {
  host_.run.report({Event::Kind::output, node_.label(), std::string(line)});
  if (const std::optional<Progress> progress = progress_in(line)) {
    prints_progress_ = true;
    host_.run.report({Event::Kind::progress, node_.label(), "", progress->done, progress->total});
  }
}

}  // namespace cairn
