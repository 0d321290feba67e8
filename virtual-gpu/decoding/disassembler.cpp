#include "decoding/disassembler.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <link.h>

#include "base/failure.hpp"

namespace vgpu {
namespace {

struct Reading {
  std::string_view code;
  std::string text;
};

u64 give_code(u64 from, char* to, u64 size, void* reading) {
  const std::string_view code = static_cast<Reading*>(reading)->code;
  return from < code.size() ? code.copy(to, size, from) : 0;
}

void take_text(const char* text, void* reading) { static_cast<Reading*>(reading)->text = text; }
void ignore_address(u64 /*address*/, void* /*reading*/) {}

/// HIP has loaded one by now. A program that uses only HSA has not.
std::string comgr_path() {
  const char* rocm = std::getenv("ROCM_PATH");
  std::string path = (rocm == nullptr ? "" : rocm + std::string("/lib/")) + "libamd_comgr.so";
  const auto note_if_comgr = [](dl_phdr_info* library, size_t /*size*/, void* result) {
    if (std::strstr(library->dlpi_name, "/libamd_comgr.so") == nullptr) return 0;
    *static_cast<std::string*>(result) = library->dlpi_name;
    return 1;
  };
  dl_iterate_phdr(note_if_comgr, &path);
  return path;
}

template <typename Function>
Function function_of(void* library, const char* name) {
  void* address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr) throw Unsupported(std::string("kernels cannot be read without comgr: ") + dlerror());
  return reinterpret_cast<Function>(address);
}

}  // namespace

Disassembler::Disassembler(const Processor& processor) {
  using Create = int (*)(const char*, decltype(&give_code), decltype(&take_text), decltype(&ignore_address), u64*);
  void* comgr = dlopen(comgr_path().c_str(), RTLD_LAZY);
  const auto create = function_of<Create>(comgr, "amd_comgr_create_disassembly_info");
  disassemble_ = function_of<decltype(disassemble_)>(comgr, "amd_comgr_disassemble_instruction");
  if (create(("amdgcn-amd-amdhsa--" + processor.name).c_str(), give_code, take_text, ignore_address, &handle_) != 0) {
    throw Unsupported("this stack's comgr does not know " + processor.name);
  }
}

std::optional<Disassembler::Line> Disassembler::read(std::string_view code) const {
  const std::lock_guard lock(mutex_);
  Reading reading{code};
  u64 bytes = 0;
  if (disassemble_(handle_, 0, &reading, &bytes) != 0) return std::nullopt;
  return Line{reading.text.substr(reading.text.find_first_not_of(" \t")), static_cast<u32>(bytes)};
}

}  // namespace vgpu
