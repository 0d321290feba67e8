#pragma once

#include <map>
#include <string>

#include "base/files.hpp"

namespace cairn {

/// A merged tree in memory, so that a shared file system sees each entry created once and never replaced.
/// Paths are relative and normal.
class TreeLayout {
 public:
  struct Entry {
    enum class Kind {
      directory,
      link,    ///< To the file `source`.
      folded,  ///< One link to the directory `source`, which unfolds when anything else has to go inside.
      copy,    ///< Of `source`.
      alias,   ///< A link whose text is `text`. If it is known to end at a package's file, that is `source`.
      file,    ///< Holds `text`.
      script,
    };

    Kind kind = Kind::directory;
    fs::path source;
    std::string text;
  };

  /// Replaces what is there, except that two directories become one.
  void put(const std::string& path, Entry entry);
  /// Replaces nothing, and still lets two directories become one.
  void offer(const std::string& path, Entry entry);
  /// Also looks through folded directories.
  bool has(const std::string& path) const;

  const std::map<std::string, Entry>& entries() const { return entries_; }

  /// Creates the entries in `directory`, with links that are right once it has the name `tree`.
  void write(const fs::path& directory, const fs::path& tree) const;

 private:
  void place(const std::string& path, Entry entry, bool replace);
  std::string open_directory(const std::string& path);
  std::string link_text_to_keep(const std::string& path, const Entry& entry) const;

  std::map<std::string, Entry> entries_;
};

/// `directory/name`, where the top directory is the empty string.
std::string tree_path(const std::string& directory, const fs::path& name);

}  // namespace cairn
