#pragma once

#include <string_view>

#include "site/site.hpp"

namespace cairn {

/// Judged by its name.
bool is_spack_file(const fs::path& file);

/// The files of a configuration scope, such as ~/.spack, that bear on a plan. A later one takes precedence.
Paths spack_files_in(const fs::path& scope);

/// Adds what one of Spack's configuration files or environments declares, after the files that it includes. Settings
/// that have no counterpart go to `site.ignored`.
void apply_spack_config(std::string_view text, const fs::path& file, Site& site);

}  // namespace cairn
