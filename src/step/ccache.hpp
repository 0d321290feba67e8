#pragma once

#include <map>

#include "base/process.hpp"

namespace cairn {

/// The same compile through `ccache`, in a form that hits under any root. `aliases` gives a relative name for the
/// prefix of each of the build's inputs.
Invocation through_ccache(const std::string& ccache, Invocation compile, const std::map<fs::path, fs::path>& aliases);

}  // namespace cairn
