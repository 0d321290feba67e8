#include "store/contents.hpp"

#include <cerrno>
#include <map>
#include <set>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.hpp"
#include "base/threads.hpp"

namespace cairn {
namespace {

/// The work waits on the disk or the server far more than on a core, and syncs that overlap share one commit.
constexpr size_t files_at_once = 8;

/// Lets the disk work while the file is hashed.
void start_writing_back(const fs::path& file) {
  sync_file_range(Descriptor::open(file, O_RDONLY).number(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

}  // namespace

Contents::Contents(const fs::path& tree) : tree_(tree), directories_{tree}, footprint_{.inodes = 1} {
  std::set<ino_t> seen;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree)) {
    struct stat status {};
    if (lstat(entry.path().c_str(), &status) != 0) throw system_failure("examine " + entry.path().string(), errno);
    if (S_ISREG(status.st_mode)) files_.push_back(entry.path());
    if (S_ISLNK(status.st_mode)) links_.push_back(entry.path());
    if (S_ISDIR(status.st_mode)) directories_.push_back(entry.path());
    if (S_ISREG(status.st_mode) && status.st_nlink > 1 && !seen.insert(status.st_ino).second) continue;
    footprint_.inodes += 1;
    if (S_ISREG(status.st_mode)) footprint_.bytes += status.st_size;
  }
}

Json Contents::fingerprints() const {
  const size_t skipped = (tree_ / "").native().size();
  const std::string records = (records_of(tree_) / "").native();
  Strings hashes(files_.size());
  for_each_overlapping(files_.size(), files_at_once, [&](size_t index) {
    start_writing_back(files_[index]);
    if (!files_[index].native().starts_with(records)) hashes[index] = sha256_of_file(files_[index]);
  });

  std::map<std::string, std::string> files;
  std::map<std::string, std::string> links;
  for (size_t index = 0; index < files_.size(); ++index) {
    if (!hashes[index].empty()) files[files_[index].native().substr(skipped)] = hashes[index];
  }
  for (const fs::path& link : links_) links[link.native().substr(skipped)] = fs::read_symlink(link).string();
  // Inserting key by key would search the ordered object each time.
  const auto object = [](const auto& entries) { return Json::object_t(entries.begin(), entries.end()); };
  return {{"format", 1}, {"files", object(files)}, {"links", object(links)}};
}

void Contents::sync(Paths more) const {
  for (const Paths* paths : {&files_, &directories_}) more.insert(more.end(), paths->begin(), paths->end());
  for_each_overlapping(more.size(), files_at_once, [&](size_t index) { sync_path(more[index]); });
}

}  // namespace cairn
