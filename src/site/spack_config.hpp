#pragma once

#include <string_view>

#include "site/site.hpp"

namespace cairn {

/// Judged by its name.
bool is_spack_file(const fs::path& file);

/// Adds what Spack's packages.yaml or compilers.yaml declares. Settings that have no counterpart go to `site.ignored`.
void apply_spack_config(std::string_view text, const fs::path& file, Site& site);

}  // namespace cairn
