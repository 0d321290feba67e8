#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cairn {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);

/// Cuts at any of `separators` and drops empty pieces.
Strings split(std::string_view text, std::string_view separators);
/// Keeps empty lines, so that an index gives the line number. Takes LF and CRLF.
Strings lines_of(std::string_view text);

template <typename Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& piece : pieces) {
    text.append(before).append(piece);
    before = separator;
  }
  return text;
}

/// A member, or the result of a function, for each item.
Strings texts_of(const auto& items, auto text_of) {
  Strings texts;
  texts.reserve(std::size(items));
  for (const auto& item : items) texts.emplace_back(std::invoke(text_of, item));
  return texts;
}

template <typename T>
void append(std::vector<T>& items, const auto& more) {
  items.insert(items.end(), more.begin(), more.end());
}

template <typename T>
std::vector<T> followed_by(std::vector<T> items, const std::vector<T>& more) {
  append(items, more);
  return items;
}

/// `a, b, c and 7 more`
std::string first_few(const Strings& names, size_t most = 5);

/// Shell wildcards, in which `*` also crosses `/`.
bool glob_matches(const std::string& pattern, const std::string& text);
bool any_glob_matches(const Strings& patterns, const std::string& text);

/// One word for a POSIX shell, quoted only where needed.
std::string shell_quote(std::string_view word);
std::string shell_line(const Strings& words);

/// "did you mean 'NAME'?" for the nearest of `known`, or nothing if none is near.
std::string suggestion(std::string_view name, const Strings& known);

}  // namespace cairn
