#include "source/tree_writer.hpp"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cairn {

Error refused_entry(const std::string& entry, const std::string& why) {
  constexpr size_t shown = 200;
  return failure("the archive is refused: '{}{}' {}", entry.substr(0, shown), entry.size() > shown ? "..." : "", why);
}

TreeWriter::TreeWriter(fs::path directory)
    : directory_(std::move(directory)), root_(Descriptor::open(directory_, O_RDONLY | O_DIRECTORY)) {}

void TreeWriter::ensure_directory(const std::string& path, unsigned mode, const std::string& entry) {
  if (::mkdirat(root_.number(), path.c_str(), (mode & 0777) | S_IRWXU) == 0) return;
  struct stat existing {};
  if (errno != EEXIST || ::fstatat(root_.number(), path.c_str(), &existing, AT_SYMLINK_NOFOLLOW) != 0) {
    throw system_failure("create " + (directory_ / path).string(), errno);
  }
  if (S_ISDIR(existing.st_mode)) return;
  throw refused_entry(entry, fmt::format("lies behind the {} '{}'", S_ISLNK(existing.st_mode) ? "link" : "file", path));
}

// No directory is ever replaced, so what was once found to be one need not be looked at again.
void TreeWriter::enter_parent_of(const std::string& path) {
  for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (entered_.compare(0, slash + 1, path, 0, slash + 1) == 0) continue;
    ensure_directory(path.substr(0, slash), 0777, path);
    entered_ = path.substr(0, slash + 1);
  }
}

template <typename Create>
int TreeWriter::replace_with(const std::string& path, Create create) {
  enter_parent_of(path);
  int result = create();
  if (result < 0 && errno == EEXIST && ::unlinkat(root_.number(), path.c_str(), 0) == 0) result = create();
  if (result < 0 && errno == EISDIR) throw refused_entry(path, "would replace a directory");
  if (result < 0) throw system_failure("write " + (directory_ / path).string(), errno);
  return result;
}

void TreeWriter::add_directory(const std::string& path, unsigned mode) {
  enter_parent_of(path);
  ensure_directory(path, mode, path);
  entered_ = path + "/";
}

void TreeWriter::add_symlink(const std::string& path, const ArchiveEntry& entry) {
  replace_with(path, [&] { return ::symlinkat(entry.link.c_str(), root_.number(), path.c_str()); });
}

void TreeWriter::add_hardlink(const std::string& path, const std::string& target) {
  if (path == target) return;  // tar writes this for a file that it was given twice.
  enter_parent_of(target);
  struct stat existing {};
  if (::fstatat(root_.number(), target.c_str(), &existing, AT_SYMLINK_NOFOLLOW) != 0) {
    throw refused_entry(path, fmt::format("is a hard link to '{}', which is not among the files unpacked", target));
  }
  replace_with(path, [&] { return ::linkat(root_.number(), target.c_str(), root_.number(), path.c_str(), 0); });
}

void TreeWriter::begin_file(const std::string& path, const ArchiveEntry& entry) {
  constexpr int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  const unsigned mode = (entry.mode & 0777) | S_IRUSR;
  file_ = Descriptor(replace_with(path, [&] { return ::openat(root_.number(), path.c_str(), flags, mode); }));
  file_path_ = directory_ / path;
  position_ = 0;
}

void TreeWriter::write(const ArchiveReader::Block& block) {
  if (block.bytes.empty()) return;
  if (block.offset != position_ && ::lseek(file_.number(), static_cast<off_t>(block.offset), SEEK_SET) < 0) {
    throw system_failure("write " + file_path_.string(), errno);
  }
  write_all(file_, block.bytes, file_path_);
  position_ = block.offset + block.bytes.size();
}

void TreeWriter::end_file(const ArchiveEntry& entry) {
  const std::array<timespec, 2> times = {entry.modified, entry.modified};
  const bool ends_in_gap = position_ < entry.size;
  if ((ends_in_gap && ::ftruncate(file_.number(), static_cast<off_t>(entry.size)) != 0) ||
      ::futimens(file_.number(), times.data()) != 0) {
    throw system_failure("write " + file_path_.string(), errno);
  }
  file_ = {};
}

}  // namespace cairn
