#pragma once

#include <memory>
#include <string>

#include "binary/file_span.hpp"

namespace cairn {

/// Unpacks one zlib or zstd stream piece by piece. Its memory is bounded by the format's window, 128 MiB at most.
class Decompressor {
 public:
  enum class Method { zlib, zstd };
  class Codec;

  Decompressor(Method method, FileSpan input);
  ~Decompressor();

  /// The next `most` bytes; fewer only at the end of the stream.
  std::string read(Bytes most);
  /// How much of the input has been used. After the end, this is the stream's length.
  Bytes consumed() const { return consumed_; }

 private:
  std::unique_ptr<Codec> codec_;
  FileSpan input_;
  std::string buffer_;
  std::string_view pending_;
  Bytes consumed_ = 0;
  bool ended_ = false;
};

}  // namespace cairn
