#pragma once

#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cairn {

/// The rows of a tab-separated file in data/, without its comments. A cell that holds `-` is empty.
std::vector<Strings> data_table(std::string_view name);

}  // namespace cairn
