#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace cairn {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

/// An open file descriptor, closed with its owner.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  /// open(2), always with O_CLOEXEC.
  static Descriptor open(const fs::path& path, int flags, unsigned mode = 0666);

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// A private directory, removed with its owner.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const fs::path& parent = fs::temp_directory_path(), const std::string& stem = "cairn");
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Hands over what is left of a file or a pipe. `path` only names it in an error.
void read_in_pieces(const Descriptor& file, const fs::path& path, const std::function<void(std::string_view)>& consume);

std::string read_file(const fs::path& path);
std::optional<std::string> read_file_if_present(const fs::path& path);

/// `path` only names the file in an error.
void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path);
/// Creates missing parents. For files that nobody reads until something else announces them.
void write_file(const fs::path& path, std::string_view bytes, unsigned mode = 0666);
/// Syncs, then renames into place: a reader or a crash sees the old file or the whole new one.
void publish_file(const fs::path& path, std::string_view bytes, unsigned mode = 0666);
/// Makes the content of a file, or a rename or a removal within a directory, survive a loss of power.
void sync_path(const fs::path& path);

/// Creates or replaces a symbolic link in one step.
void publish_symlink(const fs::path& target, const fs::path& link);
/// A name beside `path` that no other thread, process or host picks. It starts with a dot and ends in `.tmp`.
fs::path temporary_sibling(const fs::path& path);

/// Whether `temporary_sibling` could have chosen it.
bool is_temporary_name(const fs::path& path);

void make_directories(const fs::path& path);
/// For their owner, throughout a tree. Some builds leave read-only directories.
void make_directories_writable(const fs::path& directory);
/// Also removes read-only directories. A missing path is fine.
void remove_tree(const fs::path& path);

/// In no order. A missing directory is empty.
Strings names_in(const fs::path& directory);

/// Likewise, but sorted and as paths.
Paths list_directory(const fs::path& directory);

/// What a shell would make of `pattern` in `prefix`. Wildcards count only in `pattern`, and do not cross `/`.
Paths paths_matching(const fs::path& prefix, const std::string& pattern);

/// Whether `path` is `directory` or lies under it, judged by their text alone.
bool is_within(const fs::path& path, const fs::path& directory);

}  // namespace cairn
