#pragma once

#include <string_view>
#include <vector>

#include "base/process.hpp"
#include "site/compiler.hpp"

namespace cairn {

/// The compilers in a colon-separated list of directories, each version once. The first plain `gcc` leads.
std::vector<Compiler> find_compilers(std::string_view search_path, const Environment& environment);

/// The default gcc, then the declared compilers, then the others on PATH. A declaration replaces a found compiler of
/// the same name and version.
std::vector<Compiler> available_compilers(const std::vector<Compiler>& declared, const Environment& environment);

}  // namespace cairn
