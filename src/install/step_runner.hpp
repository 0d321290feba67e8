#pragma once

#include "build/builder.hpp"
#include "install/package_meter.hpp"

namespace cairn {

/// Runs one package's build steps in the job pool, and retries with fewer jobs after an out-of-memory kill.
class StepRunner {
 public:
  /// Queues for a slot at once, and keeps it until destroyed.
  StepRunner(BuildHost& host, const Node& node, PackageMeter& meter, double priority);

  void wait_for_slot();
  /// Lets others run while this package waits for something else. `requeue` ends that.
  void release_slot() { member_.release_slot(); }
  void requeue();

  Outcome run(const BuildStep& step, const Stage& stage);

 private:
  Outcome run_once(const BuildStep& step, const Stage& stage);

  BuildHost& host_;
  const Node& node_;
  PackageMeter& meter_;
  const BuildCost expected_ = expected_cost(node_, host_.run.site);
  int pool_limit_ = host_.run.site.jobs;
  JobPool::Member member_;
};

}  // namespace cairn
