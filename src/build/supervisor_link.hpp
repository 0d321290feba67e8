#pragma once

#include <future>

#include "base/process.hpp"
#include "step/control.hpp"

namespace cairn {

/// cairn's end of a running `cairn-step supervise`. All the steps of a package go through one, since setting a sandbox
/// up takes longer than many steps do.
class SupervisorLink {
 public:
  using OutputListener = std::function<void(std::string_view)>;

  /// `launch` lacks only the supervisor's one argument. It starts at once, and is not waited for.
  explicit SupervisorLink(Invocation launch);

  /// As `cairn::run`. A supervisor that has ended, as when the kernel kills it for memory, is started again.
  Outcome run(const StepRequest& request, const OutputListener& on_output, const std::stop_token& stop);

 private:
  void start();

  Invocation launch_;
  std::future<Outcome> process_;
  Descriptor link_;  ///< Closed first, which ends the process that `process_` then waits for.
};

}  // namespace cairn
