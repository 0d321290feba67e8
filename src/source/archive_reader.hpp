#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/units.hpp"

struct archive;

namespace cairn {

/// An entry's header, as the archive has it. Nothing in it has been checked.
struct ArchiveEntry {
  enum class Type { file, directory, symlink, hardlink, special };

  std::string path;
  Type type = Type::file;
  std::string link;
  unsigned mode = 0;
  Bytes size = 0;
  timespec modified{};
};

/// Reads an archive from start to end. For a `.deb` or `.conda` package, the entries are those of its payload.
class ArchiveReader {
 public:
  struct Block {
    std::string_view bytes;  ///< Valid until the next call.
    Bytes offset = 0;        ///< A sparse file has gaps.
  };

  explicit ArchiveReader(const fs::path& file);

  std::optional<ArchiveEntry> next_entry();
  /// The next piece of the current entry's content.
  std::optional<Block> next_block();

  /// Whether the entries' paths are those of an installed tree, which has no top directory to drop.
  bool is_package() const { return package_ != nullptr; }

 private:
  using Handle = std::unique_ptr<archive, int (*)(archive*)>;

  void enter_payload(const std::string& member_glob);
  void rewind();
  bool holds(const std::string& member_glob);

  fs::path file_;
  Handle package_;
  Handle entries_;
};

}  // namespace cairn
