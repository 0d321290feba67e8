#include <cstdint>
#include <cstdlib>

#include "plan/lock_file.hpp"
#include "solve/spack_environment.hpp"
#include "solve/stack_file.hpp"

// Any bytes are a stack file, a Spack environment, a lock file or an Error. A lock file that is read can be written and
// read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    parse_stack_file(text, "stack.toml");
    return 0;
  } catch (const Error&) {
  }
  try {
    parse_spack_environment(text, "/nonexistent/spack.yaml", {.cpu_target = "zen3"});
    return 0;
  } catch (const Error&) {
  }
  std::string written;
  try {
    written = lock_text(parse_deployment(text, "a.lock"));
  } catch (const Error&) {
    return 0;
  }
  if (lock_text(parse_deployment(written, "a.lock")) != written) std::abort();
  return 0;
}
