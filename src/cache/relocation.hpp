#pragma once

#include <optional>
#include <string>

#include "cache/references.hpp"

namespace cairn {

/// Why the package called `name` would not work at `prefixes`; nothing if it would.
std::optional<std::string> relocation_obstacle(const References& references, const std::string& name,
                                               const Prefixes& prefixes);

/// Makes the files under `prefix` name `prefixes`. In text and links a path takes its new length. In a binary file no
/// byte moves: a shorter path gets more slashes in front, which also suits strings whose length was compiled in, or
/// whose tail the linker shares with another string.
void relocate(const fs::path& prefix, const References& references, const Prefixes& prefixes);

}  // namespace cairn
