#include <cstdint>

#include "base/error.hpp"
#include "recipe/repo_manifest.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  try {
    cairn::parse_repo_manifest({reinterpret_cast<const char*>(data), size}, "default.xml");
  } catch (const cairn::Error&) {
    return 0;
  }
  return 0;
}
