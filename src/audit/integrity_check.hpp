#pragma once

#include "audit/finding.hpp"
#include "base/files.hpp"

namespace cairn {

/// Compares a prefix with `record`, which holds what it had when it was committed. `package` is a spec for it.
Findings check_integrity(const fs::path& prefix, const fs::path& record, const std::string& package);

}  // namespace cairn
