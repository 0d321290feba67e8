#pragma once

#include <string>
#include <vector>

#include "stack/self_checks.hpp"

namespace cairn {

/// cairn's version, the stack, and a line for each package that it needs.
std::string stack_account(const Stack& stack);

/// Adds `run.sh`, `env.sh` and `stack.txt` to a directory of built checks, so that it runs without cairn.
void write_check_scripts(const fs::path& directory, const Stack& stack, const std::vector<StackCheck>& checks);

/// `2 passed, 1 skipped for lack of a GPU, 0 failed`, and the description of the virtual GPU if there was one.
std::string check_tally(const std::vector<CheckResult>& results, const std::string& virtual_gpu);

}  // namespace cairn
