#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "source/archive.hpp"

// Any bytes unpack or are refused, and nothing appears beside the directory.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const TemporaryDirectory scratch;
  write_file(scratch.path() / "archive", {reinterpret_cast<const char*>(data), size});
  try {
    unpack_archive(scratch.path() / "archive", scratch.path() / "out",
                   {.drop_top = true, .limits = {.size = mebibyte}});
  } catch (const Error&) {
    if (!fs::is_empty(scratch.path() / "out")) std::abort();
  }
  if (list_directory(scratch.path()).size() != 2) std::abort();
  return 0;
}
