#pragma once

#include <map>
#include <string>
#include <string_view>

#include "site/site.hpp"

namespace cairn {

/// Judged by its name.
bool is_spack_file(const fs::path& file);

/// By package, what cairn does not support in its entry. A site's file speaks of many packages that cairn never meets.
using SpackRefusals = std::map<std::string, Error>;

/// Adds what Spack's packages.yaml or compilers.yaml declares. Settings that have no counterpart go to `site.ignored`.
SpackRefusals apply_spack_config(std::string_view text, const fs::path& file, Site& site);

}  // namespace cairn
