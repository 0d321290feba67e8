#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/elf_file.hpp"

namespace cairn {

/// A run path's entry with $ORIGIN and ${ORIGIN} filled in.
std::string expand_origin(const std::string& entry, const fs::path& origin);

/// A program or library, as opened from one directory.
struct SharedObject {
  fs::path file;    ///< Without links.
  fs::path origin;  ///< What $ORIGIN means in it.
  Linkage linkage;
};

/// One library that the loader looks for.
struct LoadStep {
  const std::string* name = nullptr;     ///< The DT_NEEDED entry; null for the first step, which is the file itself.
  const SharedObject* object = nullptr;  ///< Null if it is not found.
  size_t requester = 0;                  ///< The step whose object asked for it.
  bool assumed = false;                  ///< Found only among `SearchRules::strays`.
};

/// A `SearchRules::files_remembered` for callers that ask about each file once.
constexpr size_t few_files = 1024;

struct SearchRules {
  /// An unpacked system. Absolute run paths and links mean its files first, and the host's only failing that.
  fs::path tree;
  Paths system_directories;
  /// By name, files that no rule finds but that ldconfig or LD_LIBRARY_PATH presumably would.
  std::multimap<std::string, fs::path> strays;
  Paths last_directories;  ///< Searched after the strays.
  /// Beyond this many, the loader starts afresh, which bounds its memory and ends the life of earlier steps.
  size_t files_remembered = size_t(-1);
  Paths library_path;  ///< As LD_LIBRARY_PATH: searched after a DT_RPATH, and before a DT_RUNPATH.
};

/// A model of glibc's loader that runs nothing and so serves for any architecture. It goes breadth first, reuses what
/// is loaded under the same name, and searches the DT_RPATH of the requester and of those above it (unless the
/// requester has a DT_RUNPATH), then the library path, then its DT_RUNPATH, then the system. Each file and each search
/// is done once.
class Loader {
 public:
  explicit Loader(SearchRules rules) : rules_(std::move(rules)) {}

  /// All that loading `file` looks for, in order. Empty if it is not a program or library. Stops as soon as some object
  /// needs one of the names in `until`. The steps point into the loader.
  std::vector<LoadStep> load(const fs::path& file, const Strings& until = {}) {
    return search_from(file, until, size_t(-1));
  }
  /// Only the first step, and those for the file's own DT_NEEDED entries.
  std::vector<LoadStep> load_direct(const fs::path& file) { return search_from(file, {}, 1); }

 private:
  struct Object;
  struct Name {
    std::string text;
    size_t seen_in = 0;  ///< The number of the last load that came across it.
    size_t ends = 0;     ///< That of the last load that was to stop at it.
  };
  struct Found {
    Object* object = nullptr;
    bool assumed = false;
  };
  struct Need {
    Name* name = nullptr;
    std::optional<Object*> by_own_path;
    std::optional<Found> by_system;
  };
  struct Object : SharedObject {
    Name* soname = nullptr;
    std::vector<Need> needs;
    Paths directories;
    size_t seen_in = 0;
  };

  std::vector<LoadStep> search_from(const fs::path& file, const Strings& until, size_t requesters);
  Name* intern(const std::string& text);
  Object* open(const fs::path& path);
  const fs::path& real_directory(const fs::path& directory);
  Paths directories_of(const std::string& entry, const fs::path& origin) const;
  Object* search(const Paths& directories, const std::string& name, const Object& requester);
  Object* search_own_path(Object& requester, Need& need);
  Found search_system(const Object& requester, const std::string& name);

  SearchRules rules_;
  std::unordered_map<std::string, Name> names_;
  std::unordered_map<std::string, Object*> opened_;
  std::unordered_map<std::string, fs::path> real_directories_;
  std::deque<Object> objects_;
  size_t loads_ = 0;
};

/// The steps from the file itself to `step`.
std::vector<size_t> chain_to(const std::vector<LoadStep>& steps, size_t step);

}  // namespace cairn
