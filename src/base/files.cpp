#include "base/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <random>

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {
namespace {

std::string read_to_end(const Descriptor& file, const fs::path& path) {
  std::string text;
  read_in_pieces(file, path, [&](std::string_view bytes) { text += bytes; });
  return text;
}

Descriptor create_with(const fs::path& path, std::string_view bytes, unsigned mode) {
  make_directories(path.parent_path());
  Descriptor file = Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
  write_all(file, bytes, path);
  return file;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  const Descriptor replaced(std::exchange(number_, std::exchange(other.number_, -1)));
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::open(const fs::path& path, int flags, unsigned mode) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw system_failure(((flags & O_CREAT) ? "write " : "open ") + path.string(), errno);
  return file;
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent, const std::string& stem) {
  make_directories(parent);
  std::string name = (parent / (stem + "-XXXXXX")).string();
  if (!mkdtemp(name.data())) throw system_failure("create a directory in " + parent.string(), errno);
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  try {
    remove_tree(path_);
  } catch (const Error&) {
    // Leftover scratch files must not hide the outcome of the work that used them.
  }
}

void read_in_pieces(const Descriptor& file, const fs::path& path,
                    const std::function<void(std::string_view)>& consume) {
  std::array<char, 65536> buffer;
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(file.number(), buffer.data(), buffer.size()))) {
    if (count < 0) throw system_failure("read " + path.string(), errno);
    consume({buffer.data(), static_cast<size_t>(count)});
  }
}

std::string read_file(const fs::path& path) { return read_to_end(Descriptor::open(path, O_RDONLY), path); }

std::optional<std::string> read_file_if_present(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file) return read_to_end(file, path);
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw system_failure("open " + path.string(), errno);
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      throw system_failure("write " + path.string(), errno);
    }
  }
}

void write_file(const fs::path& path, std::string_view bytes, unsigned mode) { create_with(path, bytes, mode); }

void publish_file(const fs::path& path, std::string_view bytes, unsigned mode) {
  const fs::path draft = temporary_sibling(path);
  try {
    const Descriptor file = create_with(draft, bytes, mode);
    if (fsync(file.number()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
      throw system_failure("write " + path.string(), errno);
    }
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

void sync_path(const fs::path& path) {
  // Some network file systems answer EINVAL for a directory, whose changes are synchronous there anyway.
  const Descriptor file = Descriptor::open(path, O_RDONLY);
  if (fsync(file.number()) != 0 && errno != EINVAL) throw system_failure("write " + path.string(), errno);
}

void publish_symlink(const fs::path& target, const fs::path& link) {
  make_directories(link.parent_path());
  const fs::path draft = temporary_sibling(link);
  if (::symlink(target.c_str(), draft.c_str()) != 0 || ::rename(draft.c_str(), link.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    throw system_failure("create the link " + link.string(), cause);
  }
}

fs::path temporary_sibling(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".{}.{:08x}{:08x}.tmp", path.filename().string(), random(), random());
}

bool is_temporary_name(const fs::path& path) {
  const std::string mark = path.stem().extension();
  return glob_matches(".*.tmp", path.filename()) && mark.size() == 17 &&
         mark.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

void make_directories(const fs::path& path) {
  if (path.empty()) return;
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw system_failure("create " + path.string(), error.value());
}

void make_directories_writable(const fs::path& directory) {
  std::error_code ignored;  // What follows reports whatever still stands in its way.
  fs::permissions(directory, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    if (fs::is_directory(entry.symlink_status(ignored))) make_directories_writable(entry.path());
  }
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error == std::errc::permission_denied && fs::is_directory(fs::symlink_status(path, error))) {
    make_directories_writable(path);
    fs::remove_all(path, error);
  }
  if (error) throw system_failure("remove " + path.string(), error.value());
}

// Not fs::directory_iterator, which takes every path apart: that is most of the time for a store of thousands.
Strings names_in(const fs::path& directory) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(directory.c_str()), closedir);
  Strings names;
  while (listing) {
    errno = 0;
    const dirent* entry = readdir(listing.get());
    if (!entry) break;
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0 && errno != ENOENT && errno != ENOTDIR) throw system_failure("list " + directory.string(), errno);
  return names;
}

Paths list_directory(const fs::path& directory) {
  Strings names = names_in(directory);
  std::ranges::sort(names);
  Paths entries;
  entries.reserve(names.size());
  for (const std::string& name : names) entries.push_back(directory / name);
  return entries;
}

Paths paths_matching(const fs::path& prefix, const std::string& pattern) {
  std::string literal = prefix;
  for (const std::string special : {"\\", "*", "?", "["}) literal = replace_all(literal, special, "\\" + special);
  glob_t matches{};
  glob((fs::path(literal) / pattern).c_str(), 0, nullptr, &matches);
  Paths paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

bool is_within(const fs::path& path, const fs::path& directory) {
  const fs::path relative = path.lexically_normal().lexically_relative(directory.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace cairn
