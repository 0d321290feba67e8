#pragma once

#include "install/install.hpp"

namespace cairn {

/// Builds packages side by side on this machine. After a stop request it returns as soon as every process has ended;
/// the stages stay, for the next run.
class LocalExecutor : public Executor {
 public:
  bool execute(const InstallRun& run) override;
};

}  // namespace cairn
