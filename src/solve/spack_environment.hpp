#pragma once

#include <string_view>

#include "site/site.hpp"
#include "solve/stack_file.hpp"

namespace cairn {

/// The specs of a `spack.yaml`, with its definitions and matrices spelled out. `host` decides its `when` clauses.
/// The file's other sections are configuration, which `load_site` reads.
StackFile parse_spack_environment(std::string_view text, const fs::path& file, const Host& host);

}  // namespace cairn
