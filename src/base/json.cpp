#include "base/json.hpp"

namespace cairn {

std::string json_text(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json parse_document(std::string_view text, const std::string& origin, int newest_format) {
  Json document = Json::parse(text, nullptr, false);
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
