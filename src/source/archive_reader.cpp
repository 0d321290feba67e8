#include "source/archive_reader.hpp"

#include <algorithm>

#include <archive.h>
#include <archive_entry.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {
namespace {

Error damaged_archive(archive* handle) {
  const char* cause = archive_error_string(handle);
  return failure("the archive cannot be read: {}", cause ? trim(cause) : "it is damaged");
}

archive* new_tar_reader() {
  archive* handle = archive_read_new();
  archive_read_support_filter_gzip(handle);
  archive_read_support_filter_bzip2(handle);
  archive_read_support_filter_xz(handle);
  archive_read_support_filter_lzip(handle);
  archive_read_support_filter_zstd(handle);
  archive_read_support_format_tar(handle);
  return handle;
}

/// Each layer multiplies the expansion and holds a dictionary. Two occur when a server compresses a compressed file.
void check_opened_archive(archive* handle, int status) {
  if (status < ARCHIVE_WARN) throw damaged_archive(handle);
  const int layers = archive_filter_count(handle) - 1;
  if (layers > 2) throw failure("the archive is refused: it is compressed {} times over, and the limit is 2", layers);
}

la_ssize_t read_package_member(archive* payload, void* package, const void** bytes) {
  size_t size = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(static_cast<archive*>(package), bytes, &size, &offset);
  if (status == ARCHIVE_EOF) return 0;
  if (status == ARCHIVE_OK) return static_cast<la_ssize_t>(size);
  archive_copy_error(payload, static_cast<archive*>(package));
  return -1;
}

/// libarchive has no form in the C locale for a name that is not ASCII and that the archive marks as UTF-8.
std::string entry_text(archive_entry* entry, const char* (*local)(archive_entry*),
                       const char* (*utf8)(archive_entry*)) {
  const char* text = local(entry);
  if (!text) text = utf8(entry);
  return text ? text : "";
}

ArchiveEntry describe_entry(archive_entry* header) {
  using Type = ArchiveEntry::Type;
  ArchiveEntry entry{.path = entry_text(header, archive_entry_pathname, archive_entry_pathname_utf8),
                     .link = entry_text(header, archive_entry_hardlink, archive_entry_hardlink_utf8),
                     .mode = archive_entry_perm(header),
                     .size = static_cast<Bytes>(std::max<la_int64_t>(archive_entry_size(header), 0)),
                     .modified = {archive_entry_mtime(header), archive_entry_mtime_nsec(header)}};
  const auto type = archive_entry_filetype(header);
  if (!entry.link.empty()) {
    entry.type = Type::hardlink;
  } else if (type == AE_IFLNK) {
    entry.type = Type::symlink;
    entry.link = entry_text(header, archive_entry_symlink, archive_entry_symlink_utf8);
  } else if (type != AE_IFREG) {
    entry.type = type == AE_IFDIR ? Type::directory : Type::special;
  }
  return entry;
}

}  // namespace

ArchiveReader::ArchiveReader(const fs::path& file)
    : file_(file), package_(nullptr, archive_read_free), entries_(nullptr, archive_read_free) {
  rewind();
  next_entry();
  const int format = archive_format(entries_.get()) & ARCHIVE_FORMAT_BASE_MASK;
  if (format == ARCHIVE_FORMAT_AR) {
    enter_payload("data.tar*");
  } else if (format == ARCHIVE_FORMAT_ZIP && holds("metadata.json") && holds("pkg-*.tar.zst")) {
    enter_payload("pkg-*.tar.zst");
  } else {
    rewind();
  }
}

void ArchiveReader::rewind() {
  entries_.reset(new_tar_reader());
  archive_read_support_format_zip_seekable(entries_.get());
  archive_read_support_format_ar(entries_.get());
  check_opened_archive(entries_.get(), archive_read_open_filename(entries_.get(), file_.c_str(), 256 << 10));
}

bool ArchiveReader::holds(const std::string& member_glob) {
  rewind();
  while (const auto entry = next_entry()) {
    if (glob_matches(member_glob, entry->path)) return true;
  }
  return false;
}

void ArchiveReader::enter_payload(const std::string& member_glob) {
  if (!holds(member_glob)) throw failure("the package has no member {}", member_glob);
  package_ = std::move(entries_);
  entries_.reset(new_tar_reader());
  check_opened_archive(entries_.get(),
                       archive_read_open(entries_.get(), package_.get(), nullptr, read_package_member, nullptr));
}

std::optional<ArchiveEntry> ArchiveReader::next_entry() {
  archive_entry* header = nullptr;
  const int status = archive_read_next_header(entries_.get(), &header);
  if (status == ARCHIVE_EOF) return std::nullopt;
  // A warning says that a name does not fit the locale, or that an extended attribute is unknown.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw damaged_archive(entries_.get());
  return describe_entry(header);
}

std::optional<ArchiveReader::Block> ArchiveReader::next_block() {
  const void* bytes = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(entries_.get(), &bytes, &size, &offset);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK) throw damaged_archive(entries_.get());
  return Block{{static_cast<const char*>(bytes), size}, static_cast<Bytes>(offset)};
}

}  // namespace cairn
