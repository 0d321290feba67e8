#include "base/units.hpp"

#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {

Bytes parse_size(std::string_view text) {
  const std::string_view size = trim(text);
  double number = -1;
  const char* end = std::from_chars(size.data(), size.data() + size.size(), number, std::chars_format::fixed).ptr;
  const std::string unit = lower(trim(size.substr(end - size.data())));

  double scale = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool named = unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib");
    if (named && number >= 0 && number * scale < 0x1p63) return static_cast<Bytes>(number * scale);
    scale *= 1024;
  }
  throw malformed("'{}' is not a size", text).with_hint("write a number and a unit, such as 512M or 1.5G");
}

std::string format_size(Bytes bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  for (; value >= 1024; value /= 1024) prefixes.remove_prefix(1);
  return fmt::format("{:.{}f} {}iB", value, value < 10 ? 1 : 0, prefixes.front());
}

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f}s", seconds);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole % 3600 / 60);
}

}  // namespace cairn
