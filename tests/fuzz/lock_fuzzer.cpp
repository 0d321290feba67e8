#include <cstdint>
#include <cstdlib>

#include "plan/lock_file.hpp"
#include "solve/stack_file.hpp"

// Any bytes are a stack file, a lock file or an Error, and a lock file that is read can be written and read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    parse_stack_file(text, "stack.toml");
    return 0;
  } catch (const Error&) {
  }
  std::string written;
  try {
    written = lock_text(parse_lock(text, "a.lock"));
  } catch (const Error&) {
    return 0;
  }
  if (lock_text(parse_lock(written, "a.lock")) != written) std::abort();
  return 0;
}
