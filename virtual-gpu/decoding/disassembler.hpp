#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/processor.hpp"

namespace vgpu {

/// The disassembler of comgr, which every ROCm has. It knows each processor's encodings, so this model needs none.
class Disassembler {
 public:
  struct Line {
    std::string text;
    u32 bytes = 0;
  };

  static constexpr size_t longest_instruction = 20;

  /// Loads a library, so it must run on one of the program's own threads, which may hold the loader's lock.
  explicit Disassembler(const Processor& processor);

  /// The first instruction of `code`. Nothing if that is no instruction.
  std::optional<Line> read(std::string_view code) const;

 private:
  int (*disassemble_)(u64 handle, u64 address, void* context, u64* bytes) = nullptr;
  u64 handle_ = 0;
  mutable std::mutex mutex_;
};

}  // namespace vgpu
