#include "base/json.hpp"

namespace cairn {

namespace {

/// Copying and printing a value recurse, so a hostile depth would overflow the stack.
bool is_too_deep(std::string_view text) {
  constexpr int deepest = 200;
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size() && depth <= deepest; ++at) {
    if (text[at] == '\\')
      ++at;
    else if (text[at] == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += int{text[at] == '[' || text[at] == '{'} - int{text[at] == ']' || text[at] == '}'};
  }
  return depth > deepest;
}

}  // namespace

std::string json_text(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json versioned(const Json& fields) {
  Json document = {{"format", 1}};
  if (!fields.is_null()) document.update(fields);
  return document;
}

Json parse_document(std::string_view text, const std::string& origin, int newest_format) {
  Json document = is_too_deep(text) ? Json() : Json::parse(text, nullptr, false);
  if (!document.is_object() || !document.contains("format") || !document["format"].is_number_integer()) {
    throw malformed("not a JSON document that cairn wrote, or a damaged one").at({origin});
  }
  if (const auto format = document["format"].get<long>(); format > newest_format) {
    throw failure("format {} is newer than this cairn, which reads up to format {}", format, newest_format)
        .at({origin})
        .with_hint("use the release of cairn that wrote it, or a later one");
  }
  return document;
}

}  // namespace cairn
