#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vgpu {

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

/// Without empty pieces.
inline std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
  }
  return pieces;
}

/// Puts `filling` in the place of each `#`.
inline std::string filled(std::string_view pattern, std::string_view filling) {
  std::string text;
  for (const char& letter : pattern) text += letter == '#' ? filling : std::string_view(&letter, 1);
  return text;
}

}  // namespace vgpu
