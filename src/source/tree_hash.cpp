#include "source/tree_hash.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "source/archive.hpp"

namespace cairn {
namespace {

/// Every field ends in a zero byte, which no name or link can hold.
void add_tree_record(Sha256& hash, std::initializer_list<std::string_view> fields) {
  for (const std::string_view field : fields) hash.add(field).add({"\0", 1});
}

void add_tree_entries(Sha256& hash, const fs::path& directory, const std::string& above) {
  for (const fs::path& entry : list_directory(directory)) {
    if (entry.filename() == ".git") continue;
    const std::string name = above + entry.filename().string();
    const fs::file_status status = fs::symlink_status(entry);
    if (fs::is_directory(status)) {
      add_tree_entries(hash, entry, name + "/");
    } else if (fs::is_symlink(status)) {
      add_tree_record(hash, {"link", name, fs::read_symlink(entry).string()});
    } else if (fs::is_regular_file(status)) {
      const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
      add_tree_record(hash, {executable ? "program" : "file", name, sha256_of_file(entry)});
    }
  }
}

}  // namespace

std::string tree_hash(const fs::path& directory) {
  if (!fs::is_directory(directory)) throw failure("{} is not a directory", directory.string());
  Sha256 hash;
  add_tree_entries(hash, directory, "");
  return hash.finish();
}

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
