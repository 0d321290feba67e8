#pragma once

#include <string>
#include <vector>

#include "site/site.hpp"

namespace cairn {

struct Declarations {
  std::vector<Compiler> compilers;
  std::vector<External> externals;

  size_t size() const { return compilers.size() + externals.size(); }
  /// As cairn's configuration, in a form that may follow other tables in a file.
  std::string toml() const;
};

/// Appends those that the file lacks, leaves the rest of it as it is, and returns them.
Declarations add_declarations(const fs::path& file, Declarations declarations, const Environment& environment);

}  // namespace cairn
