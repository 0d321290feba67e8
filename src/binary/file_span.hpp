#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/units.hpp"

namespace cairn {

/// A stretch of an open file. It holds no bytes, so its size costs nothing.
class FileSpan {
 public:
  /// The whole file, which must outlive the span.
  explicit FileSpan(const Descriptor& file);

  Bytes offset() const { return offset_; }
  Bytes size() const { return size_; }

  /// Throws if the part reaches beyond the end, naming it as `what`.
  FileSpan part(Bytes start, Bytes size, std::string_view what) const;
  /// Up to `most` bytes from `start`; fewer only at the end.
  std::string read(Bytes start, Bytes most) const;
  /// Where the padding that starts at `position` ends.
  Bytes after_zeros(Bytes position) const;

 private:
  int descriptor_;
  Bytes offset_ = 0;
  Bytes size_ = 0;
};

/// The little-endian number that all of `bytes` spell.
std::uint64_t little_endian(std::string_view bytes);

}  // namespace cairn
