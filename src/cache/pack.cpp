#include "cache/pack.hpp"

#include <cerrno>
#include <map>
#include <memory>

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "binary/file_span.hpp"
#include "binary/file_walk.hpp"
#include "source/archive.hpp"
#include "store/manifest.hpp"

namespace cairn {
namespace {

class TarWriter {
 public:
  TarWriter(const fs::path& path, int threads)
      : path_(path), file_(Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL)) {
    // GNU headers take names as bytes, where pax headers would have them converted by the locale.
    check(archive_write_set_format_gnutar(archive_.get()));
    check(archive_write_add_filter_zstd(archive_.get()));
    check(archive_write_set_filter_option(archive_.get(), "zstd", "compression-level", "6"));
    // libarchive before 3.6 does not know this option, and is merely slower for it.
    archive_write_set_filter_option(archive_.get(), "zstd", "threads", std::to_string(threads).c_str());
    check(archive_write_set_bytes_in_last_block(archive_.get(), 1));
    check(archive_write_open_fd(archive_.get(), file_.number()));
  }

  void add(const fs::path& path, const fs::path& name) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) throw system_failure("read " + path.string(), errno);
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode)) {
      throw failure("{} is not a file, a directory or a link", path.string());
    }
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_copy_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), (status.st_mode & S_IFMT) | ((status.st_mode & S_IXUSR) ? 0755 : 0644));
    archive_entry_set_mtime(entry.get(), status.st_mtime, 0);
    if (S_ISLNK(status.st_mode)) archive_entry_copy_symlink(entry.get(), fs::read_symlink(path).c_str());
    bool has_content = S_ISREG(status.st_mode);
    if (has_content && status.st_nlink > 1) {
      const auto first = first_names_.emplace(status.st_ino, name);
      has_content = first.second;
      if (!has_content) archive_entry_copy_hardlink(entry.get(), first.first->second.c_str());
    }
    archive_entry_set_size(entry.get(), has_content ? status.st_size : 0);
    check(archive_write_header(archive_.get(), entry.get()));
    if (has_content) add_content(path);
  }

  void finish() {
    check(archive_write_close(archive_.get()));
    if (fsync(file_.number()) != 0) throw system_failure("write " + path_.string(), errno);
  }

 private:
  void add_content(const fs::path& path) {
    const Descriptor descriptor = Descriptor::open(path, O_RDONLY);
    const FileSpan whole(descriptor);
    for (Bytes start = 0; start < whole.size(); start += mebibyte) {
      const std::string piece = whole.read(start, mebibyte);
      const la_ssize_t written = archive_write_data(archive_.get(), piece.data(), piece.size());
      check(written == std::ssize(piece) ? ARCHIVE_OK : ARCHIVE_FATAL);
    }
  }

  void check(int status) const {
    if (status >= ARCHIVE_WARN) return;
    if (archive_errno(archive_.get()) > 0)
      throw system_failure("write " + path_.string(), archive_errno(archive_.get()));
    const char* cause = archive_error_string(archive_.get());
    throw failure("cannot write {}: {}", path_.string(), cause ? cause : "a file changed while it was read");
  }

  fs::path path_;
  Descriptor file_;
  std::unique_ptr<archive, decltype(&archive_write_free)> archive_{archive_write_new(), archive_write_free};
  std::map<ino_t, fs::path> first_names_;
};

}  // namespace

void pack_package(const fs::path& prefix, const fs::path& archive, int threads) {
  TarWriter writer(archive, threads);
  const ArchiveLimits limits;
  Bytes size = 0;
  std::uint64_t entries = 0;
  walk_tree(prefix, [&](const fs::directory_entry& entry) {
    const fs::path name = entry.path().lexically_relative(prefix);
    // No record vouches for what Python has added since the install, and it makes those files again.
    if (contains(name.native(), "__pycache__/") && is_plain_file(entry) &&
        entry.last_write_time() > fs::last_write_time(contents_file_of(prefix)))
      return;
    size += is_plain_file(entry) ? entry.file_size() : 0;
    if (++entries > limits.entries || size > limits.size || std::distance(name.begin(), name.end()) > limits.depth) {
      throw failure("{} is too large or too deep for any cairn to restore it", prefix.string());
    }
    writer.add(entry.path(), name);
  });
  writer.finish();
}

}  // namespace cairn
