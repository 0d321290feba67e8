#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "base/failure.hpp"
#include "decoding/disassembler.hpp"
#include "isa/instruction_set.hpp"
#include "memory/device_memory.hpp"

namespace vgpu {

/// An instruction at its address, linked to those that have run after it.
struct Step {
  Instruction instruction;
  mutable std::atomic<const Step*> next{nullptr};
  mutable std::atomic<const Step*> last_target{nullptr};
  u64 address = 0;
  std::string text;
};

/// The code in a device's memory, decoded once, as waves reach it.
class Program {
 public:
  Program(const Disassembler& disassembler, const InstructionSet& instructions)
      : disassembler_(disassembler), instructions_(instructions) {}

  const Step& at(u64 address, DeviceMemory& memory);

  const Step& after(const Step& step, DeviceMemory& memory) {
    const Step* next = step.next.load(std::memory_order_acquire);
    return next != nullptr ? *next : link(step.next, step.instruction.following, memory);
  }

  const Step& target_of(const Step& step, u64 address, DeviceMemory& memory) {
    const Step* target = step.last_target.load(std::memory_order_acquire);
    return target != nullptr && target->address == address ? *target : link(step.last_target, address, memory);
  }

 private:
  const Step& link(std::atomic<const Step*>& from, u64 address, DeviceMemory& memory);

  const Disassembler& disassembler_;
  const InstructionSet& instructions_;
  std::mutex mutex_;
  std::unordered_map<u64, Step> steps_;
};

/// Names the instruction that the model could not go on with.
Unsupported at_instruction(const Processor& processor, const std::string& text, const std::exception& cause);

}  // namespace vgpu
