#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "impact/impact.hpp"

namespace cairn {

// Each takes one Impact for each CPU target.

std::string impact_text(const std::vector<Impact>& impacts);
/// For a bug report: a table of verdicts, then the evidence.
std::string impact_markdown(const std::vector<Impact>& impacts);
/// `changes`, `items` and `dead_features`, whose entries name their target.
Json impact_json(const std::vector<Impact>& impacts);

}  // namespace cairn
