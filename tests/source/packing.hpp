#pragma once

#include <map>
#include <string>
#include <vector>

#include <archive.h>
#include <archive_entry.h>

#include "base/files.hpp"

namespace cairn {

/// An archive's entry, which may be one that no packing tool would write.
struct Packed {
  std::string path;
  std::string content;       ///< Of a file; or what a link names.
  unsigned type = AE_IFREG;  ///< Zero for a hard link.
  unsigned mode = 0644;
};

constexpr time_t packed_time = 1'600'000'000;

/// The bytes of an archive. `format` and `filters` have libarchive's names.
inline std::string pack(const std::vector<Packed>& entries, const char* format = "paxr",
                        const std::vector<const char*>& filters = {"gzip"}) {
  std::string bytes;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  for (const char* filter : filters) archive_write_add_filter_by_name(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive*, void* to, const void* piece, size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const Packed& packed : entries) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, packed.path.c_str());
    archive_entry_set_mode(entry, (packed.type == 0 ? AE_IFREG : packed.type) | packed.mode);
    archive_entry_set_mtime(entry, packed_time, 0);
    archive_entry_set_size(entry, packed.type == AE_IFREG ? static_cast<la_int64_t>(packed.content.size()) : 0);
    if (packed.type == AE_IFLNK) archive_entry_set_symlink(entry, packed.content.c_str());
    if (packed.type == 0) archive_entry_set_hardlink(entry, packed.content.c_str());
    archive_write_header(writer, entry);
    if (packed.type == AE_IFREG) archive_write_data(writer, packed.content.data(), packed.content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes;
}

inline std::string pack_deb(const std::vector<Packed>& entries) {
  return pack({{"debian-binary", "2.0\n"},
               {"control.tar.gz", pack({{"./control", "x"}})},
               {"data.tar.xz", pack(entries, "paxr", {"xz"})}},
              "arbsd", {});
}

using FileTexts = std::map<std::string, std::string>;

/// Each file's content and each link's `-> TEXT`, by path.
inline FileTexts files_under(const fs::path& directory) {
  FileTexts files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    const std::string name = entry.path().lexically_relative(directory);
    if (entry.is_symlink()) {
      files[name] = "-> " + fs::read_symlink(entry).string();
    } else if (entry.is_regular_file()) {
      files[name] = read_file(entry);
    }
  }
  return files;
}

}  // namespace cairn
