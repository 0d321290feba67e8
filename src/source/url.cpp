#include "source/url.hpp"

#include <algorithm>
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
  const Strings parts = split(replace_all(redact_urls(url), "***@", ""), "/?#");
  return parts.size() < 2 ? "" : lower(parts[1]);
}

}  // namespace cairn
