#pragma once

#include "audit/finding.hpp"

namespace cairn {

/// Compares a prefix with the `files` (path to SHA-256) and `links` (path to text) recorded when it was installed.
/// `package` is a spec for it.
Findings check_integrity(const fs::path& prefix, const Json& recorded, const std::string& package);

}  // namespace cairn
