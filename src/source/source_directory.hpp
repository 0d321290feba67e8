#pragma once

#include <optional>
#include <string>

#include "recipe/instructions.hpp"
#include "source/source_client.hpp"

namespace cairn {

/// The names under which a source may be kept: `SHA256`, `tree-HASH` or `git-COMMIT`.
Strings stored_names(const Source& source);

/// Where a source comes from, for messages, without credentials.
std::string describe_source(const Source& source);

/// A directory of sources, each named by its content: ROOT/sources, or a mirror. Processes on several hosts may share
/// one without locks, since a file appears by rename and all who write the same name write the same content.
class SourceDirectory {
 public:
  SourceDirectory(fs::path directory, ClientSetting setting)
      : directory_(std::move(directory)), setting_(std::move(setting)) {}

  /// Takes the name on trust.
  std::optional<fs::path> find(const Source& source) const;
  /// Reads the file. One that is damaged is an error.
  std::optional<fs::path> find_intact(const Source& source) const;
  /// Whether `find_intact` would have taken a file from `find`. It removes only those that a SHA-256 names, since
  /// checking the others can fail for lack of git or of room.
  bool is_accepted(const Source& source, const fs::path& file) const;

  /// A private name for a download that `keep` may take.
  fs::path new_draft(const Source& source) const;
  /// The longest draft that another download, finished or not, has left.
  std::optional<fs::path> longest_draft(const Source& source) const;
  /// Verifies a draft, syncs it and renames it into place.
  fs::path keep(const Source& source, const fs::path& draft) const;

 private:
  std::string verified_name(const Source& source, const fs::path& file) const;
  Paths drafts(const Source& source) const;

  fs::path directory_;
  ClientSetting setting_;
};

}  // namespace cairn
