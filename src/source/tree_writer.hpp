#pragma once

#include <string>

#include "base/error.hpp"
#include "source/archive_reader.hpp"

namespace cairn {

/// "the archive is refused: 'ENTRY' WHY"
Error refused_entry(const std::string& entry, const std::string& why);

/// Creates an archive's entries under a directory, and follows no link while it does.
/// libarchive's own writer is not used, since it reads the umask by changing it, which races with other threads.
class TreeWriter {
 public:
  explicit TreeWriter(fs::path directory);

  // Paths are relative, and have no `.` or `..`. A later entry replaces an earlier one, unless that is a directory.

  void add_directory(const std::string& path, unsigned mode);
  void add_symlink(const std::string& path, const ArchiveEntry& entry);
  void add_hardlink(const std::string& path, const std::string& target);

  void begin_file(const std::string& path, const ArchiveEntry& entry);
  void write(const ArchiveReader::Block& block);
  void end_file(const ArchiveEntry& entry);

 private:
  void enter_parent_of(const std::string& path);
  void ensure_directory(const std::string& path, unsigned mode, const std::string& entry);
  template <typename Create>
  int replace_with(const std::string& path, Create create);

  fs::path directory_;
  Descriptor root_;
  std::string entered_;  ///< Known to be real directories all the way down; with a final slash.
  Descriptor file_;
  fs::path file_path_;
  Bytes position_ = 0;
};

}  // namespace cairn
