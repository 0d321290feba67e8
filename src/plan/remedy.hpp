#pragma once

#include <string>

#include "plan/answer.hpp"

namespace cairn {

/// A small change to the request or the site that gives a plan, in words; empty if there is none. Each is tried.
std::string find_remedy(const Question& question, const Contradiction& contradiction);

}  // namespace cairn
