#pragma once

#include <string>

#include "site/site.hpp"

namespace cairn {

/// Decides the `when` of a definition in a Spack environment, which is a Python expression. This reads comparisons of
/// text, `in`, `not`, `and` and `or` over `env`, `hostname`, `platform`, `target` and `arch.satisfies`, and refuses
/// anything else.
bool spack_condition_holds(const std::string& condition, const Place& place, const Host& host);

}  // namespace cairn
