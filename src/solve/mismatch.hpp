#pragma once

#include <optional>

#include "solve/problem.hpp"

namespace cairn {

/// Why no choice can make the package what `spec` describes, with a hint; nothing if there is no such plain reason.
std::optional<Error> plain_mismatch(const Candidate& package, const PackageSpec& spec);

}  // namespace cairn
