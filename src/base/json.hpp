#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"

namespace cairn {

using Json = nlohmann::ordered_json;

/// Indented, with a final newline. Bytes that are not UTF-8, as in some file names and logs, become U+FFFD.
std::string json_text(const Json& value);

/// Parses a stored document and refuses one whose "format" is missing or above `newest_format`.
Json parse_document(std::string_view text, const std::string& origin, int newest_format = 1);

/// Gives a stored document to `convert`, and reports a missing or mistyped field as damage to that file.
template <typename Convert>
auto decode_document(std::string_view text, const std::string& origin, Convert convert, int newest_format = 1) {
  try {
    return convert(parse_document(text, origin, newest_format));
  } catch (const Json::exception& error) {
    throw malformed("the file is damaged: {}", error.what()).at({origin});
  } catch (const Error& error) {
    throw error.at({origin});
  }
}

/// Nothing for a damaged document. One of a newer format is still an error.
template <typename Convert>
auto decode_unless_damaged(std::string_view text, const std::string& origin, Convert convert)
    -> std::optional<decltype(convert(Json()))> {
  try {
    return decode_document(text, origin, convert);
  } catch (const Error& error) {
    if (error.fault() != Fault::malformed) throw;
    return std::nullopt;
  }
}

/// Likewise for a file, which may also be missing.
template <typename Convert>
auto read_unless_damaged(const fs::path& file, Convert convert) {
  return decode_unless_damaged(read_file_if_present(file).value_or(""), file, convert);
}

/// `fields` with `"format": 1` in front.
Json versioned(const Json& fields);

}  // namespace cairn
