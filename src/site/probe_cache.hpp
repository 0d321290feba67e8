#pragma once

#include <functional>

#include "base/process.hpp"

namespace cairn {

/// Asking a program what it is takes longer than planning. This keeps the lines that `probe` returns in the user's
/// cache, under `question`, for as long as the program's file is unchanged. An empty answer is not kept.
Strings cached_probe(const fs::path& program, const std::string& question, const Environment& environment,
                     const std::function<Strings()>& probe);

}  // namespace cairn
