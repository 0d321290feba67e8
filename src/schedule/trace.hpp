#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/json.hpp"
#include "base/units.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// A stretch of one package's work. Times are `monotonic_seconds`.
struct Span {
  enum class Kind { package, phase, job };

  Kind kind = Kind::phase;
  std::string package;
  std::string name;
  double start = 0;
  double end = 0;
  double cpu_seconds = 0;  ///< A package's includes its phases', and a phase's includes its jobs'.
  Bytes peak_memory = 0;   ///< Of its largest process.
};

inline Strings enum_names(Span::Kind) { return {"package", "phase", "job"}; }

struct TraceSummary {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  double critical_seconds = 0;
  Strings critical_path;  ///< The chain of dependencies that took longest.
  Bytes peak_memory = 0;  ///< The most that compiles and links held at once, had each been at its peak.
};

/// What an installation did, and when. Threads may share it.
class Trace {
 public:
  void add(Span span);

  /// What has been recorded of a package that may still be running.
  double cpu_seconds_of(const std::string& package) const;

  TraceSummary summary(const Plan& plan) const;
  /// In the Trace Event format, which Perfetto opens: a process for each package, a thread for each job at once.
  Json to_json(const Plan& plan) const;

 private:
  mutable std::mutex mutex_;
  std::vector<Span> spans_;
};

}  // namespace cairn
