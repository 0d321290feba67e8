#include "recipe/credentials.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"

namespace cairn {
namespace {

constexpr std::string_view url_ends = " \t\r\n\"";

/// `rest` follows `://`. People paste passwords that hold a bare `/`, `?` or `#`, so a first part that cannot be a host
/// and port is taken for the start of credentials.
size_t credentials_length(std::string_view rest) {
  const std::string_view first = rest.substr(0, rest.find_first_of("/?#"));
  if (contains(first, "@")) return first.rfind('@') + 1;
  const size_t colon = first.rfind(':');
  const bool host = colon == std::string_view::npos || first.starts_with('[') ||
                    first.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
  return host || !contains(rest, "@") ? 0 : rest.rfind('@') + 1;
}

std::string redacted_after_scheme(std::string_view rest) {
  const size_t hidden = credentials_length(rest);
  rest.remove_prefix(hidden);
  const size_t query = rest.find('?');
  return (hidden > 0 ? "***@" : "") + std::string(rest.substr(0, query)) +
         (query == std::string_view::npos ? "" : "?***");
}

}  // namespace

std::string as_one_word(std::string_view location) {
  if (!contains(location, "://") || lower(location).starts_with("file://")) return std::string(location);
  std::string word;
  for (const char c : location)
    word += contains(url_ends, {&c, 1}) ? fmt::format("%{:02X}", int{c}) : std::string(1, c);
  return word;
}

std::string redact_urls(std::string_view text) {
  std::string result;
  for (size_t scheme = text.find("://"); scheme != std::string_view::npos; scheme = text.find("://")) {
    result += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    const size_t end = std::min(text.find_first_of(url_ends), text.size());
    result += redacted_after_scheme(text.substr(0, end));
    text.remove_prefix(end);
  }
  return result.append(text);
}

}  // namespace cairn
