#pragma once

#include <string>

#include "base/json.hpp"
#include "impact/difference.hpp"

namespace cairn {

/// Whole lines. Unless `in_full`, a package shows only its first few causes.
std::string difference_text(const Difference& difference, bool in_full);
Json difference_json(const Difference& difference);

}  // namespace cairn
