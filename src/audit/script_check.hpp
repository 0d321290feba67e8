#pragma once

#include <optional>

#include "audit/finding.hpp"
#include "base/files.hpp"

namespace cairn {

/// Whether an executable's `#!` line is longer than this host's kernel reads.
std::optional<Finding> check_script(const fs::path& file, const std::string& subject);

}  // namespace cairn
