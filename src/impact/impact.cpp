#include "impact/impact.hpp"

namespace cairn {}  // namespace cairn
