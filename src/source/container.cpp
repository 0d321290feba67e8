#include "source/container.hpp"

#include <algorithm>
#include <memory>

#include <archive.h>
#include <fcntl.h>

#include "binary/file_span.hpp"
#include "binary/offload_binary.hpp"

namespace cairn {
namespace {

constexpr size_t telling_length = 512;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return text.starts_with(mark); });
}

bool is_tar(std::string_view start) { return start.size() > 262 && start.substr(257, 5) == "ustar"; }

/// Nothing if it cannot be decompressed.
std::optional<std::string> decompressed_start(const fs::path& file) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_lzip, archive_read_support_filter_zstd, archive_read_support_format_raw,
        archive_read_support_format_empty}) {
    support(reader.get());
  }
  archive_entry* entry = nullptr;
  if (archive_read_open_filename(reader.get(), file.c_str(), 64 << 10) != ARCHIVE_OK) return std::nullopt;
  std::string start(telling_length, '\0');
  const int status = archive_read_next_header(reader.get(), &entry);
  const la_ssize_t size = status == ARCHIVE_EOF ? 0 : archive_read_data(reader.get(), start.data(), start.size());
  return size < 0 ? std::nullopt : std::optional(start.substr(0, size));
}

}  // namespace

Container container_kind(const fs::path& file) {
  const Descriptor descriptor = Descriptor::open(file, O_RDONLY | O_NONBLOCK);
  const std::string start = FileSpan(descriptor).read(0, telling_length);
  if (is_tar(start) || starts_with_any(start, {"PK\3\4", "!<arch>\ndebian-binary"})) return Container::archive;
  // RPM, SquashFS, 7-Zip, cpio, LZ4, and Apptainer's images.
  if (starts_with_any(start, {"\xED\xAB\xEE\xDB", "hsqs", "7z\xBC\xAF", "070701", "\x04\x22\x4D\x18"}) ||
      (start.size() > 41 && start.substr(32, 9) == "SIF_MAGIC")) {
    return Container::other;
  }
  if (!starts_with_any(start, {"\x1F\x8B", "BZh", "\3757zXZ", "LZIP", "\x28\xB5\x2F\xFD"})) return Container::none;
  const std::optional<std::string> inside = decompressed_start(file);
  if (inside && is_tar(*inside)) return Container::archive;
  const bool is_binary =
      !inside || starts_with_any(*inside, {"\177ELF", "!<arch>", "PK\3\4", "070701", plain_bundle_magic,
                                           compressed_bundle_magic, offload_binary_magic});
  return is_binary ? Container::other : Container::none;
}

}  // namespace cairn
