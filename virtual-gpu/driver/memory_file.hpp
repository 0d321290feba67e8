#pragma once

#include <string_view>
#include <system_error>
#include <utility>

#include <linux/memfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/numbers.hpp"

namespace vgpu {

struct Descriptor {
  explicit Descriptor(int opened) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  int number;
};

/// A file without a path, which starts with `content` and has `bytes` in all. It leaves nothing behind.
inline int memory_file(const char* label, std::string_view content, u64 bytes) {
  // glibc has a function for this only from 2.27 on.
  Descriptor file(static_cast<int>(syscall(SYS_memfd_create, label, MFD_CLOEXEC)));
  if (pwrite(file.number, content.data(), content.size(), 0) < 0 ||
      ftruncate(file.number, static_cast<off_t>(bytes)) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return std::exchange(file.number, -1);
}

}  // namespace vgpu
