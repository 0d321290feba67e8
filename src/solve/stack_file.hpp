#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/spec.hpp"

namespace cairn {

/// The specs that a site keeps together. Each has its own line as its place. `origin` names the file.
std::vector<Spec> parse_stack_file(std::string_view text, const std::string& origin);

}  // namespace cairn
