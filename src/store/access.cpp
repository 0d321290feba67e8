#include "store/access.hpp"

#include <cerrno>
#include <vector>

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/units.hpp"

namespace cairn {
namespace {

std::optional<gid_t> group_number(const std::string& name) {
  if (name.empty()) return std::nullopt;
  std::vector<char> members(4 * mebibyte);  // A site's groups can have tens of thousands.
  group entry{};
  group* found = nullptr;
  if (getgrnam_r(name.c_str(), &entry, members.data(), members.size(), &found) == 0 && found) return entry.gr_gid;
  if (name.size() < 10 && name.find_first_not_of("0123456789") == std::string::npos) return std::stoul(name);
  throw failure("this host has no group '{}'", name).with_hint("correct 'group' in the configuration");
}

struct stat status_of(const fs::path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) throw system_failure("examine " + path.string(), errno);
  return status;
}

void change_group(const fs::path& path, gid_t number, const std::string& name) {
  if (lchown(path.c_str(), static_cast<uid_t>(-1), number) == 0) return;
  const int cause = errno;
  const Error error = system_failure(fmt::format("give {} to the group {}", path.string(), name), cause);
  throw cause == EPERM ? error.with_hint("only a member of the group can install here") : error;
}

void change_mode(const fs::path& path, unsigned mode) {
  if (chmod(path.c_str(), mode) != 0) throw system_failure("set the mode of " + path.string(), errno);
}

unsigned mode_for(const struct stat& status, unsigned directory_mode) {
  if (S_ISDIR(status.st_mode)) return directory_mode;
  return directory_mode & ((status.st_mode & S_IXUSR) ? 0777U : 0666U);
}

}  // namespace

void Access::adopt() const {
  if (mode_) umask(~*mode_ & 0077U);
}

void Access::share(const fs::path& directory) const {
  make_directories(directory);
  if (group_.empty() && !mode_) return;
  const fs::path real = fs::canonical(directory);
  const struct stat status = status_of(real);
  if (status.st_uid != geteuid()) return;
  const std::optional<gid_t> number = group_number(group_);
  if (number && status.st_gid != *number) change_group(real, *number, group_);
  const unsigned present = status.st_mode & 07777U;
  const unsigned wanted = mode_.value_or(present) | (number ? S_ISGID : present & S_ISGID);
  if (present != wanted) change_mode(real, wanted);
}

void Access::apply_to_tree(const fs::path& tree) const {
  if (group_.empty() && !mode_) return;
  const std::optional<gid_t> number = group_number(group_);
  const auto apply = [&](const fs::path& path) {
    const struct stat status = status_of(path);
    if (number && status.st_gid != *number) change_group(path, *number, group_);
    if (mode_ && !S_ISLNK(status.st_mode)) change_mode(path, mode_for(status, *mode_));
  };
  apply(tree);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree)) apply(entry.path());
}

}  // namespace cairn
