#pragma once

#include <stdexcept>
#include <string>

#include "base/numbers.hpp"

namespace vgpu {

/// Hardware could go on here, but this model cannot.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The device touched an address that it may not.
struct MemoryFault {
  u64 address = 0;
  bool read_only = false;
};

/// The driver's exception codes, by which the runtime words its message.
enum class QueueError : u32 {
  trap = 2,
  illegal_instruction = 4,
  aperture_violation = 6,
  invalid_dimensions = 16,
  invalid_lds_size = 17,
  invalid_code = 18,
  invalid_packet = 20,
  invalid_group_size = 21,
};

/// Ends the process. An error code would let a program go on, and blame the stack for what the model lacks.
[[noreturn]] void stop_process(const std::exception& cause);

std::string hex(u64 value);

}  // namespace vgpu
