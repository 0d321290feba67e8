#include "binary/file_span.hpp"

#include <algorithm>
#include <cerrno>

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {

FileSpan::FileSpan(const Descriptor& file) : descriptor_(file.number()) {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw system_failure("read the file", errno);
  size_ = static_cast<Bytes>(status.st_size);
}

FileSpan FileSpan::part(Bytes start, Bytes size, std::string_view what) const {
  if (start > size_ || size > size_ - start) throw malformed("{} is cut short", what);
  FileSpan span = *this;
  span.offset_ += start;
  span.size_ = size;
  return span;
}

std::string FileSpan::read(Bytes start, Bytes most) const {
  std::string bytes(start < size_ ? std::min(most, size_ - start) : 0, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, off_t(offset_ + start + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw system_failure("read the file", count < 0 ? errno : EIO);
    done += static_cast<size_t>(count);
  }
  return bytes;
}

Bytes FileSpan::after_zeros(Bytes position) const {
  constexpr Bytes page = 4096;
  while (position < size_) {
    const std::string bytes = read(position, page);
    if (const size_t start = bytes.find_first_not_of('\0'); start != std::string::npos) return position + start;
    position += bytes.size();
  }
  return position;
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (size_t i = bytes.size(); i-- > 0;) number = number << 8 | static_cast<unsigned char>(bytes[i]);
  return number;
}

}  // namespace cairn
