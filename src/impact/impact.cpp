#include "impact/impact.hpp"

namespace cairn {

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::breaks) return "breaks";
  return verdict == Verdict::loses_feature ? "loses-feature" : "unaffected";
}

std::string_view level_name(Evidence::Level level) {
  if (level == Evidence::Level::build) return "build";
  return level == Evidence::Level::link ? "link" : "run";
}

}  // namespace cairn
