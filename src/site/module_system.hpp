#pragma once

#include "base/process.hpp"

namespace cairn {

/// What loading `modules` in a shell with `environment` sets, by Lmod or Environment Modules. The answer is the same
/// whether or not that shell has them loaded already. Throws if one does not load.
Environment variables_from_modules(const Strings& modules, const Environment& environment);

}  // namespace cairn
