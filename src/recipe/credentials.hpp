#pragma once

#include <string>
#include <string_view>

namespace cairn {

/// Any text, with `***` for the user, the password and the query of each URL in it.
std::string redact_urls(std::string_view text);

}  // namespace cairn
