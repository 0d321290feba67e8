#include "schedule/trace.hpp"

#include <algorithm>
#include <map>

namespace cairn {
namespace {

Bytes most_memory_at_once(const std::vector<Span>& spans) {
  std::vector<std::pair<double, long long>> changes;
  Bytes most = 0;
  for (const Span& span : spans) {
    most = std::max(most, span.peak_memory);
    if (span.kind != Span::Kind::job) continue;
    const auto size = static_cast<long long>(span.peak_memory);
    changes.insert(changes.end(), {{span.start, size}, {span.end, -size}});
  }
  std::ranges::sort(changes);
  long long held = 0;
  for (const auto& [time, change] : changes) {
    held += change;
    most = std::max(most, static_cast<Bytes>(std::max(0LL, held)));
  }
  return most;
}

/// The first lane that is free at the span's start. `busy_until` has one entry for each lane.
size_t lane_for(const Span& span, std::vector<double>& busy_until) {
  const size_t lane =
      std::ranges::find_if(busy_until, [&](double end) { return end <= span.start; }) - busy_until.begin();
  busy_until.resize(std::max(busy_until.size(), lane + 1));
  busy_until[lane] = span.end;
  return lane;
}

}  // namespace

void Trace::add(Span span) {
  const std::scoped_lock lock(mutex_);
  spans_.push_back(std::move(span));
}

double Trace::cpu_seconds_of(const std::string& package) const {
  const std::scoped_lock lock(mutex_);
  double phases = 0;
  double jobs_since = 0;  // A phase is recorded when it ends, after its jobs.
  for (const Span& span : spans_) {
    if (span.package != package) continue;
    if (span.kind == Span::Kind::phase) phases += span.cpu_seconds;
    jobs_since = span.kind == Span::Kind::job ? jobs_since + span.cpu_seconds : 0;
  }
  return phases + jobs_since;
}

TraceSummary Trace::summary(const Plan& plan) const {
  const std::scoped_lock lock(mutex_);
  if (spans_.empty()) return {};
  TraceSummary summary;
  summary.wall_seconds =
      std::ranges::max(spans_, {}, &Span::end).end - std::ranges::min(spans_, {}, &Span::start).start;
  summary.peak_memory = most_memory_at_once(spans_);
  std::map<std::string, double> durations;
  for (const Span& span : spans_) {
    if (span.kind != Span::Kind::package) continue;
    summary.cpu_seconds += span.cpu_seconds;
    durations[span.package] = span.end - span.start;
  }
  std::tie(summary.critical_seconds, summary.critical_path) = critical_path(plan, durations);
  return summary;
}

Json Trace::to_json(const Plan& plan) const {
  std::unique_lock lock(mutex_);
  std::vector<Span> spans = spans_;
  lock.unlock();
  std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.start, span.kind); });

  const auto microseconds = [](double seconds) { return static_cast<long long>(seconds * 1e6); };
  std::map<std::string, std::vector<double>> lanes;
  Json events = Json::array();
  for (const Span& span : spans) {
    const Node& node = plan.at(span.package);
    const long process = &node - plan.nodes.data() + 1;
    Json arguments = {{"cpu_seconds", span.cpu_seconds}, {"peak_bytes", span.peak_memory}};
    if (span.kind == Span::Kind::package) {
      events.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", process}, {"args", {{"name", node.label()}}}});
      arguments["depends"] = Json::array();
      for (const Edge& edge : node.edges) arguments["depends"].push_back(edge.name);
    }
    const long long start = microseconds(span.start - spans.front().start);
    events.push_back({{"ph", "X"},
                      {"cat", name_of(span.kind)},
                      {"name", span.name},
                      {"pid", process},
                      {"tid", span.kind == Span::Kind::job ? 1 + lane_for(span, lanes[span.package]) : 0},
                      {"ts", start},
                      {"dur", microseconds(span.end - spans.front().start) - start},
                      {"args", arguments}});
  }
  return {{"format", 1}, {"displayTimeUnit", "ms"}, {"traceEvents", events}};
}

}  // namespace cairn
