#include "cache/references.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "binary/elf_file.hpp"
#include "binary/file_walk.hpp"
#include "binary/run_path.hpp"
#include "cache/path_search.hpp"

namespace cairn {
namespace {

/// The parts of an ELF file or a static library that only tell how it was made.
class DebuggingParts {
 public:
  explicit DebuggingParts(const fs::path& file) {
    const auto add = [&](const ElfFile& object) {
      for (const Section& section : object.sections()) {
        if (section.content &&
            any_glob_matches({".debug_*", ".comment", ".strtab", ".GCC.command.line"}, section.name)) {
          parts_.push_back(*section.content);
        }
      }
    };
    try {
      if (const auto object = ElfFile::open(file)) add(*object);
      if (file.extension() == ".a")
        ElfFile::for_each_member(Descriptor::open(file, O_RDONLY),
                                 [&](const ElfFile& member, const auto&) { add(member); });
    } catch (const Error&) {
      parts_.clear();  // In a file that cannot be understood, any byte may matter.
    }
  }

  bool hold(Bytes offset) const {
    return std::ranges::any_of(
        parts_, [&](const FileSpan& part) { return offset >= part.offset() && offset < part.offset() + part.size(); });
  }

 private:
  std::vector<FileSpan> parts_;
};

class ReferenceSearch {
 public:
  ReferenceSearch(const fs::path& prefix, const Prefixes& prefixes) : prefix_(prefix), prefixes_(prefixes) {
    for (const auto& [package, path] : prefixes) {
      // Build systems resolve links, so a root that lies behind one turns up under both of its names.
      for (const fs::path& spelling : std::set{path, real_path(path)}) {
        found_.absolute.push_back({package, spelling.string(), {}});
        paths_.push_back(spelling.string());
      }
    }
  }

  void visit(const fs::path& path) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) throw system_failure("read " + path.string(), errno);
    if (S_ISLNK(status.st_mode)) visit_link(path);
    // An edit in place reaches all hard links to a file, and must not be made twice.
    if (S_ISREG(status.st_mode) && (status.st_nlink == 1 || inodes_.insert(status.st_ino).second)) visit_file(path);
  }

  References result() && {
    std::erase_if(found_.absolute,
                  [&](const PrefixReference& reference) { return !mentioned_.contains(reference.path); });
    return std::move(found_);
  }

 private:
  void visit_link(const fs::path& link) {
    const std::string target = fs::read_symlink(link).string();
    note_mentions(link, find_paths(target, paths_));
    note_neighbours(target);
  }

  void visit_file(const fs::path& file) {
    const FileMatches found = find_paths_in_file(file, paths_);
    note_mentions(file, found.matches);
    if (found.text) return;
    for (const std::string& entry : read_run_path(file)) note_neighbours(entry);
    // Python corrects the source's name in a cached module as it loads it.
    if (found.matches.empty() || file.extension() == ".pyc") return;

    const DebuggingParts debugging(file);
    std::set<size_t> used;
    for (const PathMatch& match : found.matches) {
      if (!debugging.hold(match.offset)) used.insert(match.path);
    }
    for (const size_t path : used) found_.absolute[path].compiled_into.push_back(file.lexically_relative(prefix_));
  }

  void note_mentions(const fs::path& file, const std::vector<PathMatch>& matches) {
    if (!matches.empty()) found_.files.push_back(file.lexically_relative(prefix_));
    for (const PathMatch& match : matches) mentioned_.insert(paths_[match.path]);
  }

  void note_neighbours(const std::string& path) {
    if (path.starts_with('/')) return;
    for (const auto& [package, prefix] : prefixes_) {
      if (prefix != prefix_ && contains(path, prefix.filename().string())) found_.neighbours.insert(package);
    }
  }

  const fs::path& prefix_;
  const Prefixes& prefixes_;
  References found_;
  Strings paths_;  ///< Those of `found_.absolute`.
  std::set<std::string> mentioned_;
  std::set<ino_t> inodes_;
};

}  // namespace

References find_references(const fs::path& prefix, const Prefixes& prefixes) {
  ReferenceSearch search(prefix, prefixes);
  walk_tree(prefix, [&](const fs::directory_entry& entry) { search.visit(entry.path()); });
  return std::move(search).result();
}

}  // namespace cairn
