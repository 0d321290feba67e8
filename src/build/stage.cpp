#include "build/stage.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.hpp"

namespace cairn {

fs::path stages_directory(const Site& site) {
  // Without links in it, a relative path from anywhere in a stage means what its text says.
  return fs::weakly_canonical(site.stage) /
         sha256_of_text(fmt::format("{} {}", getuid(), site.root.string())).substr(0, 8);
}

Stage Stage::of(const Node& node, const Site& site) {
  const fs::path parent = stages_directory(site);
  make_directories(parent);
  struct stat status {};
  if (lstat(parent.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != getuid()) {
    throw failure("{} belongs to another user, who could change what is built there", parent.string())
        .with_hint("choose another directory with --stage");
  }
  fs::permissions(parent, fs::perms::owner_all);
  return Stage(parent / node.directory_name());
}

fs::path Stage::set_aside() const {
  fs::path kept = directory_.string() + ".changed";
  for (int number = 2; fs::exists(kept); ++number) kept = fmt::format("{}.changed-{}", directory_.string(), number);
  fs::rename(directory_, kept);
  return kept;
}

void Stage::discard_unfinished_outputs() const {
  for (const fs::path& record : list_directory(control().unfinished())) {
    const fs::path output = read_file(record);
    if (!output.empty() && is_within(fs::weakly_canonical(output), directory_)) fs::remove(output);
    fs::remove(record);
  }
}

}  // namespace cairn
