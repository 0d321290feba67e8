#include "source/archive.hpp"

#include <algorithm>
#include <optional>

#include <sys/stat.h>

#include "source/archive_reader.hpp"
#include "source/tree_writer.hpp"

namespace cairn {
namespace {

/// Counts what an archive would unpack to. What is left out counts too, since it must still be decompressed.
class ArchiveBudget {
 public:
  ArchiveBudget(const ArchiveLimits& limits, Bytes packed)
      : limits_(limits), expanded_(std::max(limits.small, packed * limits.expansion)) {}

  /// An empty file still takes a block and an inode.
  void spend_entry() {
    if (++entries_ > limits_.entries) throw failure("the archive is refused: it has over {} entries", limits_.entries);
    spend(4096);
  }

  void spend(Bytes size) {
    if (size > limits_.size - spent_) {
      throw failure("the archive is refused: it unpacks to over {}", format_size(limits_.size));
    }
    spent_ += size;
    if (spent_ > expanded_) {
      throw failure("the archive is refused: it unpacks to over {} times its size", limits_.expansion);
    }
  }

 private:
  const ArchiveLimits& limits_;
  Bytes expanded_;
  Bytes spent_ = 0;
  std::uint64_t entries_ = 0;
};

/// What follows `directory/` in `path`; empty for the directory itself.
std::optional<std::string> path_below(const std::string& directory, const std::string& path) {
  if (directory.empty()) return path;
  if (path == directory) return "";
  if (!path.starts_with(directory) || path[directory.size()] != '/') return std::nullopt;
  return path.substr(directory.size() + 1);
}

bool is_omitted(const Strings& globs, const std::string& path) {
  if (globs.empty()) return false;
  for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (any_glob_matches(globs, path.substr(0, slash))) return true;
  }
  return any_glob_matches(globs, path);
}

/// One pass over an archive.
class Unpacking {
 public:
  Unpacking(const fs::path& archive, const std::vector<ArchivePart>& parts, bool drop_top, const ArchiveLimits& limits)
      : reader_(archive), limits_(limits), budget_(limits, fs::file_size(archive)) {
    if (!drop_top || reader_.is_package()) top_ = "";
    for (const ArchivePart& part : parts) outputs_.push_back({&part, TreeWriter(part.directory)});
  }

  /// The first entry is taken to show the top directory. False as soon as another proves that wrong.
  bool run() {
    while (std::optional<ArchiveEntry> entry = reader_.next_entry()) {
      admit(*entry);
      if (entry->path.empty()) continue;
      const bool directory = entry->type == ArchiveEntry::Type::directory;
      if (!top_) top_ = entry->path.substr(0, entry->path.find('/'));
      const std::optional<std::string> path = path_below(*top_, entry->path);
      if (!path || (path->empty() && !directory)) return false;
      deliver(*entry, *path, *top_);
    }
    for (const Output& output : outputs_) {
      if (output.found || output.part->subdir.empty()) continue;
      throw failure("the archive has no directory '{}'", output.part->subdir);
    }
    return true;
  }

 private:
  struct Output {
    const ArchivePart* part;
    TreeWriter writer;
    bool found = false;
  };

  std::string safe_path(const std::string& path, const std::string& entry, const std::string& subject) const {
    if (path.starts_with('/')) throw refused_entry(entry, subject + " an absolute path");
    Strings names = split(path, "/");
    std::erase(names, ".");
    if (std::ranges::find(names, "..") != names.end()) throw refused_entry(entry, subject + " a path with '..'");
    if (names.size() > limits_.depth) throw refused_entry(entry, fmt::format("is nested over {} deep", limits_.depth));
    return join(names, "/");
  }

  void admit(ArchiveEntry& entry) {
    using Type = ArchiveEntry::Type;
    budget_.spend_entry();
    budget_.spend(entry.size);
    if (entry.path.empty()) throw failure("the archive is refused: an entry has no name that can be read");
    if (entry.type == Type::special) throw refused_entry(entry.path, "is a device, a pipe or a socket");
    // Trees packed on shared file systems often have setgid directories, which grant nothing. The bit is dropped.
    if (entry.type != Type::directory && (entry.mode & (S_ISUID | S_ISGID)) != 0) {
      throw refused_entry(entry.path, "has a setuid or setgid bit");
    }
    if (entry.type == Type::hardlink) entry.link = safe_path(entry.link, entry.path, "links to");
    entry.path = safe_path(entry.path, entry.path, "has");
  }

  void deliver(const ArchiveEntry& entry, const std::string& path, const std::string& top) {
    std::vector<TreeWriter*> open_files;
    for (Output& output : outputs_) {
      const std::optional<std::string> inner = path_below(output.part->subdir, path);
      if (!inner) continue;
      output.found |= !inner->empty() || entry.type == ArchiveEntry::Type::directory;
      if (inner->empty() || is_omitted(output.part->omit, *inner)) continue;
      create(output, *inner, entry, top);
      if (entry.type == ArchiveEntry::Type::file) open_files.push_back(&output.writer);
    }
    if (entry.type == ArchiveEntry::Type::file) copy_content(entry, open_files);
  }

  static void create(Output& output, const std::string& path, const ArchiveEntry& entry, const std::string& top) {
    using Type = ArchiveEntry::Type;
    if (entry.type == Type::file) output.writer.begin_file(path, entry);
    if (entry.type == Type::directory) output.writer.add_directory(path, entry.mode);
    if (entry.type == Type::symlink) output.writer.add_symlink(path, entry);
    if (entry.type != Type::hardlink) return;
    std::optional<std::string> target = path_below(top, entry.link);
    if (target) target = path_below(output.part->subdir, *target);
    if (!target) {
      throw refused_entry(path,
                          fmt::format("is a hard link to '{}', which is not among the files unpacked", entry.link));
    }
    output.writer.add_hardlink(path, *target);
  }

  void copy_content(const ArchiveEntry& entry, const std::vector<TreeWriter*>& writers) {
    if (writers.empty()) return;
    Bytes counted = entry.size;  // A zip entry may hold more than its header says.
    while (const auto block = reader_.next_block()) {
      const Bytes end = block->offset + block->bytes.size();
      if (end > counted) budget_.spend(end - std::exchange(counted, end));
      for (TreeWriter* writer : writers) writer->write(*block);
    }
    for (TreeWriter* writer : writers) writer->end_file(entry);
  }

  ArchiveReader reader_;
  const ArchiveLimits& limits_;
  ArchiveBudget budget_;
  std::vector<Output> outputs_;
  std::optional<std::string> top_;
};

void clear_archive_parts(const std::vector<ArchivePart>& parts) {
  for (const ArchivePart& part : parts) {
    for (const fs::path& entry : list_directory(part.directory)) remove_tree(entry);
  }
}

}  // namespace

void unpack_archive_parts(const fs::path& archive, const std::vector<ArchivePart>& parts, bool drop_top,
                          const ArchiveLimits& limits) {
  for (const ArchivePart& part : parts) {
    make_directories(part.directory);
    if (!fs::is_empty(part.directory)) throw failure("cannot unpack into {}: it is not empty", part.directory.string());
  }
  try {
    if (Unpacking(archive, parts, drop_top, limits).run()) return;
    clear_archive_parts(parts);
    Unpacking(archive, parts, false, limits).run();
  } catch (const Error&) {
    clear_archive_parts(parts);
    throw;
  }
}

void unpack_archive(const fs::path& archive, const fs::path& directory, const UnpackOptions& options) {
  unpack_archive_parts(archive, {{directory, options.subdir, options.omit}}, options.drop_top, options.limits);
}

}  // namespace cairn
