#include "kernels/program.hpp"

#include <cstdio>

namespace vgpu {

const Step& Program::at(u64 address, DeviceMemory& memory) {
  const std::lock_guard lock(mutex_);
  if (const auto found = steps_.find(address); found != steps_.end()) return found->second;

  const Window& window = memory.window_at(address, Access::read);
  const std::string_view code(reinterpret_cast<const char*>(address + window.displacement),
                              std::min<u64>(window.begin + window.size - address, Disassembler::longest_instruction));
  const std::optional<Disassembler::Line> line = disassembler_.read(code);
  if (!line) {
    // It may also come from a newer compiler than the stack's, so this says whose verdict it is.
    std::fprintf(stderr, "virtual GPU: this stack's disassembler knows no instruction 0x%08x\n",
                 memory.read<u32>(address));
    throw QueueError::illegal_instruction;
  }
  Instruction instruction;
  try {
    instruction = instructions_.instruction_for(line->text, memory.read<u16>(address));
  } catch (const std::exception& cause) {
    throw at_instruction(instructions_.processor(), line->text, cause);
  }
  instruction.following = address + line->bytes;

  Step& step = steps_[address];
  step.instruction = std::move(instruction);
  step.address = address;
  step.text = line->text;
  return step;
}

const Step& Program::link(std::atomic<const Step*>& from, u64 address, DeviceMemory& memory) {
  const Step& step = at(address, memory);
  from.store(&step, std::memory_order_release);
  return step;
}

Unsupported at_instruction(const Processor& processor, const std::string& text, const std::exception& cause) {
  return Unsupported("cannot run '" + text + "' on " + processor.name + ": " + cause.what());
}

}  // namespace vgpu
