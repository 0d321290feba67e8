#pragma once

#include <memory>
#include <vector>

#include "kernels/launch.hpp"
#include "kernels/program.hpp"

namespace vgpu {

/// The waves that share an LDS and a barrier. One thread runs them all, in turns, and then uses them for another group.
class WorkGroup {
 public:
  enum class Progress { finished, working, asleep };

  /// No two groups that are resident at once have the same `slot`.
  WorkGroup(const Launch& launch, Program& program, Hardware& hardware, DeviceMemory& memory, u32 slot);

  void start(u64 number);
  /// Returns once `executed` has reached `limit`, or sooner.
  Progress run(u64& executed, u64 limit);

 private:
  struct Runner {
    std::unique_ptr<Wave> wave;
    const Step* step = nullptr;  ///< The next one; none once the wave has ended.
  };

  void run_turn(Runner& runner, u64& executed);

  const Launch& launch_;
  Program& program_;
  DeviceMemory& memory_;
  u32 slot_;
  const Step& entry_;
  std::vector<u8> lds_;
  std::vector<Runner> runners_;
};

}  // namespace vgpu
