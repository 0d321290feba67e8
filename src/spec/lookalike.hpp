#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace cairn {

/// If `text` starts with a dash, quote or space that word processors and web pages put in place of the plain one,
/// the error that names it.
std::optional<Error> lookalike_error(std::string_view text);

}  // namespace cairn
