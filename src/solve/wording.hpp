#pragma once

#include <string>

#include "spec/spec.hpp"

namespace cairn {

/// `TEXT when WHEN: REASON`, without the parts that are empty.
std::string qualified(std::string text, const Spec& when, const std::string& reason);

/// A name and what is said of it, spaced as in a spec: `ucx+rocm`, but `ucx fabrics=ofi`.
std::string attached(const std::string& name, const std::string& rest);

}  // namespace cairn
