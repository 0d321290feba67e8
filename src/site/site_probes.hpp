#pragma once

#include "site/site.hpp"

namespace cairn {

/// Those that ask this host. Each list of modules is loaded once, however many plans are tried.
SiteProbes host_probes(const Environment& environment);

}  // namespace cairn
