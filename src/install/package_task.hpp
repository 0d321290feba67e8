#pragma once

#include "install/step_runner.hpp"
#include "store/lease.hpp"

namespace cairn {

/// The steps of `install_package` that need this machine's cores. Each of them returns its evidence.
class PackageTask {
 public:
  PackageTask(BuildHost& host, const Node& node, double priority)
      : host_(host), node_(node), steps_(host, node, meter_, priority) {}

  /// Returns once the package also has a job slot.
  Lease take_lease();
  Json restore();
  Json build();
  Json audit();
  void remove_stage() const;

  PackageMeter& meter() { return meter_; }

 private:
  void check_device_compiler() const;

  BuildHost& host_;
  const InstallRun& run_ = host_.run;
  const Node& node_;
  const BuildJob job_{run_.plan, node_, host_.prefixes, run_.site};
  fs::path stage_;  ///< Empty unless the package is built.
  PackageMeter meter_{host_, node_};
  StepRunner steps_;
};

}  // namespace cairn
