#include "slurm/limits.hpp"

#include <charconv>
#include <regex>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {

std::optional<long> parse_slurm_count(std::string_view text) {
  long count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0) return std::nullopt;
  return std::min(count, SlurmLimits::none);
}

std::optional<int> parse_slurm_minutes(std::string_view text) {
  const std::string time = lower(trim(text));
  if (time.empty() || time == "infinite" || time == "unlimited") return std::nullopt;
  std::smatch parts;
  if (!std::regex_match(time, parts, std::regex(R"((?:(\d{1,4})-)?(\d{1,6})(?::(\d{1,4}))?(?::(\d{1,4}))?)"))) {
    throw malformed("'{}' is not a Slurm time limit", text).with_hint("write minutes, H:MM:SS or DAYS-H:MM");
  }
  const auto number = [&](size_t part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
  const bool starts_with_hours = parts[1].matched || parts[4].matched;
  const int minutes = starts_with_hours ? (number(1) * 24 + number(2)) * 60 + number(3) + (number(4) + 59) / 60
                                        : number(2) + (number(3) + 59) / 60;
  return minutes == 0 ? std::nullopt : std::optional(minutes);
}

}  // namespace cairn
