#pragma once

#include <string>

#include "base/files.hpp"
#include "base/process.hpp"

namespace cairn {

/// cairn's directories by the XDG rules: ~/.config/cairn, ~/.local/share/cairn and ~/.cache/cairn unless set otherwise.
fs::path user_config_directory(const Environment& environment);
fs::path user_data_directory(const Environment& environment);
fs::path user_cache_directory(const Environment& environment);

fs::path default_stage(const Environment& environment);

/// Makes the paths that someone wrote absolute: `~` is the home directory, and relative ones start at `base`.
struct PathResolver {
  const Environment& environment;
  fs::path base;  ///< Empty for the current directory.

  fs::path path(const std::string& written) const;
  /// Fills in `$NAME` and `${NAME}`, for a path from a file, which no shell has seen. An unset variable is an error.
  std::string with_variables(const std::string& written) const;
  /// Leaves a URL alone.
  std::string location(const std::string& written) const;
};

}  // namespace cairn
