#include "impact/impact.hpp"

namespace cairn {

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::breaks) return "breaks";
  return verdict == Verdict::loses_feature ? "loses-feature" : "unaffected";
}

}  // namespace cairn
