#include "binary/run_path.hpp"

#include <algorithm>
#include <cerrno>
#include <set>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "binary/elf_file.hpp"
#include "binary/file_walk.hpp"
#include "binary/loader.hpp"

namespace cairn {
namespace {

void overwrite_bytes(const fs::path& file, Bytes offset, std::string_view bytes) {
  const fs::perms before = fs::status(file).permissions();
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  const Descriptor output = Descriptor::open(file, O_WRONLY);
  if (lseek(output.number(), off_t(offset), SEEK_SET) < 0) throw system_failure("write " + file.string(), errno);
  write_all(output, bytes, file);
  fs::permissions(file, before);
}

struct RunPathEntry {
  std::string written;
  std::string relative;  ///< The same, if it needs no change.
  fs::path directory;
};

class RelativeRunPaths {
 public:
  RelativeRunPaths(const fs::path& prefix, const fs::path& store)
      : prefix_(real_path(prefix)), store_(real_path(store)), store_link_(store_.parent_path() / "store") {
    // A padded store is reached by its short link, so that the entries hold in a root with other padding.
    if (real_path(store_link_) != store_) store_link_ = store_;
  }

  Paths rewrite_all() const {
    Paths files;
    std::set<fs::path> linked_from_elsewhere;
    walk_tree(prefix_, [&](const fs::directory_entry& entry) {
      if (is_plain_file(entry)) files.push_back(entry.path());
      if (!entry.is_symlink() || !contains(entry.path().filename().native(), ".so")) return;
      const fs::path target = real_path(entry.path());
      if (target.parent_path() != entry.path().parent_path()) linked_from_elsewhere.insert(target);
    });
    std::erase_if(files, [&](const fs::path& file) { return rewrite(file, linked_from_elsewhere.contains(file)); });
    return files;
  }

 private:
  /// Whether no absolute entry into the store is left.
  bool rewrite(const fs::path& file, bool linked_from_elsewhere) const {
    const Strings before = read_run_path(file);
    if (before.empty()) return true;
    const std::vector<RunPathEntry> entries = useful_entries(before, file.parent_path());
    const auto attempt = [&](auto choose) {
      Strings after;
      for (const RunPathEntry& entry : entries) after.push_back(choose(entry) ? entry.relative : entry.written);
      return after == before || write_run_path(file, after);
    };
    // $ORIGIN is the directory by which a library was opened, so a file in two directories has no single one.
    if (linked_from_elsewhere || fs::hard_link_count(file) > 1) {
      return attempt([](const RunPathEntry&) { return false; }) &&
             std::ranges::all_of(entries, [](const RunPathEntry& entry) { return entry.relative == entry.written; });
    }
    if (attempt([](const RunPathEntry&) { return true; })) return true;
    attempt([](const RunPathEntry& entry) { return entry.relative.size() <= entry.written.size(); });
    return false;
  }

  std::vector<RunPathEntry> useful_entries(const Strings& written, const fs::path& origin) const {
    const fs::path own = prefix_ / "lib";
    std::vector<RunPathEntry> entries;
    for (const std::string& text : written) {
      if (text.empty()) continue;
      const fs::path expanded = expand_origin(text, origin);
      const fs::path directory = expanded.is_absolute() ? without_links_above_package(expanded) : expanded;
      const bool in_store = text.starts_with('/') && is_within(directory, store_);
      // From a copy in a stack, the package's own lib/ is the stack's, which has every library.
      if (in_store && !fs::is_directory(directory) &&
          (directory != own || origin != prefix_ / "bin" || written.size() < 3))
        continue;
      if (std::ranges::find(entries, directory, &RunPathEntry::directory) != entries.end()) continue;
      entries.push_back({text, in_store ? from_origin(directory, origin) : text, directory});
    }
    const auto changes = [](const RunPathEntry& entry) { return entry.relative != entry.written; };
    if (std::ranges::any_of(entries, changes) && std::ranges::count(entries, own, &RunPathEntry::directory) == 0 &&
        fs::is_directory(own)) {
      entries.push_back({from_origin(own, origin), from_origin(own, origin), own});
    }
    std::ranges::stable_sort(entries, {}, [&](const RunPathEntry& entry) {
      return entry.directory == own ? 0 : is_within(entry.directory, prefix_) ? 1 : 2;
    });
    return entries;
  }

  /// Links within a package stay: those of a merged tree lead to other packages, where its neighbours are missing.
  fs::path without_links_above_package(const fs::path& path) const {
    fs::path normal = path.lexically_normal();
    if (!normal.has_filename()) normal = normal.parent_path();
    for (fs::path above = normal; above.has_relative_path(); above = above.parent_path()) {
      if (above == store_) break;
      if (above.filename() == store_link_.filename() && real_path(above) == store_) {
        return store_ / normal.lexically_relative(above);
      }
    }
    return is_within(normal, store_) ? normal : real_path(normal);
  }

  std::string from_origin(const fs::path& directory, const fs::path& origin) const {
    if (directory == origin) return "$ORIGIN";
    if (is_within(directory, prefix_)) return "$ORIGIN/" + directory.lexically_relative(origin).string();
    const fs::path root = store_.parent_path().lexically_relative(origin);
    return "$ORIGIN/" + (root / store_link_.filename() / directory.lexically_relative(store_)).string();
  }

  fs::path prefix_;
  fs::path store_;
  fs::path store_link_;
};

}  // namespace

Strings read_run_path(const fs::path& file) {
  const auto linkage = linkage_of(file);
  return linkage ? linkage->run_path : Strings();
}

bool write_run_path(const fs::path& file, const Strings& entries) {
  const auto elf = ElfFile::open(file);
  if (!elf) return false;
  const auto slot = elf->run_path_slot();
  std::string text = join(entries, ":");
  if (!slot || text.size() >= slot->room) return false;
  text.resize(slot->room, '\0');
  overwrite_bytes(file, slot->offset, text);
  return true;
}

Paths make_run_paths_relative(const fs::path& prefix, const fs::path& store) {
  return RelativeRunPaths(prefix, store).rewrite_all();
}

}  // namespace cairn
