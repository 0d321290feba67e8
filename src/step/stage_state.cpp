#include "step/stage_state.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

namespace cairn {
namespace {

fs::path state_file_of(const Control& control) { return control.directory() / "state"; }

void list_files(const fs::path& path, std::string& listing) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return;
  listing += path.native();
  if (!S_ISDIR(status.st_mode)) {
    listing += fmt::format(" {} {}.{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                           status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  listing += '\0';
  for (const fs::path& entry : S_ISDIR(status.st_mode) ? list_directory(path) : Paths()) list_files(entry, listing);
}

std::string listing_of(const Control& control) {
  std::string listing;
  for (const fs::path& tree : {control.source(), control.resources(), control.build()}) list_files(tree, listing);
  return listing;
}

}  // namespace

void record_stage_state(const Control& control) {
  const fs::path draft = temporary_sibling(state_file_of(control));
  write_file(draft, listing_of(control));
  fs::rename(draft, state_file_of(control));
}

StageState take_stage_state(const Control& control) {
  const std::optional<std::string> recorded = read_file_if_present(state_file_of(control));
  if (!recorded) return StageState::unknown;
  fs::remove(state_file_of(control));
  sync_path(control.directory());
  return *recorded == listing_of(control) ? StageState::intact : StageState::changed;
}

}  // namespace cairn
