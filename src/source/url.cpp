#include "source/url.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.hpp"

namespace cairn {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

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

std::optional<fs::path> local_path(const std::string& location) {
  constexpr std::string_view scheme = "file://";
  if (!contains(location, "://")) return location;
  if (!lower(location).starts_with(scheme)) return std::nullopt;
  std::string_view path = std::string_view(location).substr(scheme.size());
  if (path.starts_with("localhost/")) path.remove_prefix(path.find('/'));
  return percent_decoded(path);
}

std::string location_under(const std::string& base, const std::string& name) {
  const size_t query = local_path(base) ? base.size() : std::min(base.find('?'), base.size());
  const std::string directory = base.substr(0, query);
  return directory + (directory.ends_with('/') ? "" : "/") + name + base.substr(query);
}

std::string host_of(std::string_view url) {
  if (const size_t scheme = url.find("://"); scheme != std::string_view::npos) url.remove_prefix(scheme + 3);
  url.remove_prefix(credentials_length(url));
  return lower(url.substr(0, url.find_first_of("/?#")));
}

std::string redact_urls(std::string_view text) {
  std::string result;
  for (size_t scheme = text.find("://"); scheme != std::string_view::npos; scheme = text.find("://")) {
    result += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    const size_t end = std::min(text.find_first_of(" \t\r\n\""), text.size());
    result += redacted_after_scheme(text.substr(0, end));
    text.remove_prefix(end);
  }
  return result.append(text);
}

}  // namespace cairn
