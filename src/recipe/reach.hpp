#pragma once

#include <set>
#include <string>

#include "recipe/catalog.hpp"

namespace cairn {

/// Every direct or indirect dependency of those named, whatever the conditions, with virtual ones and their providers.
/// A recipe that cannot be loaded is listed, but leads nowhere. Reads `threads` recipes at once.
std::set<std::string> reachable_packages(Strings names, const Catalog& catalog, size_t threads = 1);

/// As `Catalog::find`, but null for a recipe that cannot be loaded.
const Recipe* find_if_valid(const Catalog& catalog, const std::string& name);

}  // namespace cairn
