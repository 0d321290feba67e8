#pragma once

#include <string>

#include "base/json.hpp"
#include "plan/deployment.hpp"

namespace cairn {

/// Whole lines. Unless `in_full`, a package shows only its first few causes.
std::string difference_text(const Deployment& before, const Deployment& after, bool in_full);
Json difference_json(const Deployment& before, const Deployment& after);

}  // namespace cairn
