#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "binary/device_code.hpp"
#include "binary/elf_file.hpp"
#include "binary/exports.hpp"

// Bundles, code objects, static libraries and ELF files are all told apart by their content.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const cairn::Descriptor file(memfd_create("input", 0));
  const cairn::fs::path path = "/proc/self/fd/" + std::to_string(file.number());
  cairn::write_all(file, {reinterpret_cast<const char*>(data), size}, path);
  if (cairn::read_device_code(path).in_host_file && cairn::linkage_of(path)) {
    const cairn::Exports exports(path);
    try {
      cairn::ElfFile::open(path).value().run_path_slot();
    } catch (const cairn::Error&) {
      return 0;
    }
  }
  return 0;
}
