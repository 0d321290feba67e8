#pragma once

#include <memory>
#include <mutex>

#include "execution/wave.hpp"
#include "kernels/program.hpp"

namespace vgpu {

/// One GPU: what its queues share.
class Device {
 public:
  Device(int index, const Processor& processor, const PageTable& pages, std::function<void()> interrupt)
      : index_(index),
        pages_(pages),
        hardware_{processor, std::move(interrupt)},
        disassembler_(processor),
        instructions_(processor) {}

  int index() const { return index_; }
  Hardware& hardware() { return hardware_; }
  DeviceMemory memory() const { return {pages_, index_}; }

  std::shared_ptr<Program> program() {
    const std::lock_guard lock(mutex_);
    if (!program_) program_ = std::make_shared<Program>(disassembler_, instructions_);
    return program_;
  }

  /// Running kernels keep what they have decoded.
  void forget_code() {
    const std::lock_guard lock(mutex_);
    program_.reset();
  }

 private:
  int index_;
  const PageTable& pages_;
  Hardware hardware_;
  Disassembler disassembler_;
  InstructionSet instructions_;
  std::mutex mutex_;
  std::shared_ptr<Program> program_;
};

}  // namespace vgpu
