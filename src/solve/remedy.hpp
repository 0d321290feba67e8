#pragma once

#include <string>

#include "solve/answer.hpp"

namespace cairn {

/// A small change to the request or the site that gives a plan, in words; empty if there is none. Each is tried.
std::string find_remedy(const Question& question, const Contradiction& contradiction);

/// The rules by which a compiler or a library excludes a GPU target. `asks` names the package and the processor.
Contradiction gpu_limits_in(Contradiction contradiction);

}  // namespace cairn
