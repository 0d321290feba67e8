#pragma once

#include "base/files.hpp"

namespace cairn {

/// Where the links in a prefix lead, if that is outside it, as in a Spack view or a merged tree. Each is the part of a
/// link's target before the path that both share: `bin/cc` -> `/sw/gcc/bin/cc` gives `/sw/gcc`.
Paths prefixes_linked_from(const fs::path& prefix);

}  // namespace cairn
