#include "source/tree_hash.hpp"

#include "source/archive.hpp"

namespace cairn {

void remove_what_no_tree_hash_covers(const fs::path& directory) {
  for (const fs::path& entry : list_directory(directory)) {
    if (entry.filename() == ".git") {
      remove_tree(entry);
    } else if (fs::is_directory(fs::symlink_status(entry))) {
      remove_what_no_tree_hash_covers(entry);
      if (fs::is_empty(entry)) fs::remove(entry);
    }
  }
}

std::string tree_hash_of_archive(const fs::path& archive, const fs::path& scratch) {
  const TemporaryDirectory unpacked(scratch, "tree");
  unpack_archive(archive, unpacked.path(), {.drop_top = true});
  return tree_hash(unpacked.path());
}

}  // namespace cairn
