#pragma once

#include <string>

#include "base/json.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// Leaves, of each input's alternatives, those with the checksum that the build recorded for it under its name.
void keep_sources_used(Node& node, const Json& checksums);

// Both describe `root` and its dependencies in `plan`. `time` is as in 2026-01-31T12:00:00Z.

/// CycloneDX 1.5
Json cyclonedx_bill(const Plan& plan, const Node& root, const std::string& time);
/// SPDX 2.3
Json spdx_bill(const Plan& plan, const Node& root, const std::string& time);

}  // namespace cairn
