#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace cairn {

/// A symbol that a file leaves to others.
struct Import {
  std::string name;
  std::string version;

  /// `name@version`
  std::string str() const { return version.empty() ? name : name + "@" + version; }
};

/// Without the weak ones, which may stay unbound.
std::vector<Import> imports_of(const fs::path& file);

/// The symbols that a file defines, kept as hashes since some libraries have megabytes of names.
class Exports {
 public:
  /// A file that is not ELF, or is damaged, defines nothing.
  explicit Exports(const fs::path& file);

  /// As the loader binds: an import with a version takes that version, or a definition without one.
  bool satisfy(const Import& import) const;
  /// False if the file has lost its section headers, so that nothing is known.
  bool known() const { return known_; }

 private:
  std::vector<std::uint64_t> keys_;  ///< Sorted.
  bool known_ = true;
};

}  // namespace cairn
