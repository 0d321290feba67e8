#pragma once

#include <string>
#include <vector>

#include "stack/self_checks.hpp"

namespace cairn {

/// Plain text to publish, with a bug or for a tested mark: the host, the stack's packages, what they have shown, and
/// every command with its output. It names neither the user, nor the host, nor their directories.
std::string check_report(const Site& site, const Stack& stack, const std::vector<CheckResult>& results,
                         const std::string& virtual_gpu);

}  // namespace cairn
