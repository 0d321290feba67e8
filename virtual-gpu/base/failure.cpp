#include "base/failure.hpp"

#include <cstdio>
#include <sstream>

#include <sysexits.h>
#include <unistd.h>

namespace vgpu {

void stop_process(const std::exception& cause) {
  std::fprintf(stderr, "virtual GPU: %s\n", cause.what());
  _exit(EX_SOFTWARE);
}

std::string hex(u64 value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

}  // namespace vgpu
