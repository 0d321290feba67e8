#pragma once

#include <string>
#include <string_view>

namespace cairn {

/// Any text, with `***` for the user, the password and the query of each URL in it.
std::string redact_urls(std::string_view text);

/// Escapes the blanks and quotes in a network URL, at which `redact_urls` would take it to have ended.
std::string as_one_word(std::string_view location);

}  // namespace cairn
