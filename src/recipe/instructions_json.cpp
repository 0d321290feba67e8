#include "recipe/instructions_json.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "recipe/credentials.hpp"
#include "recipe/placeholder_names.hpp"

namespace cairn {
namespace {

template <typename T>
bool is_default(const T& value, const T& standard) {
  if constexpr (HasFields<T>) {
    bool same = true;
    for_each_field<T>(
        [&](const auto& field) { same = same && is_default(value.*field.member, standard.*field.member); });
    return same;
  } else if constexpr (ListOfRecords<T>) {
    return value.empty();
  } else {
    return value == standard;
  }
}

template <typename T>
Json encode_member(const T& value) {
  if constexpr (HasFields<T>) {
    static const T defaults;
    Json object = Json::object();
    for_each_field<T>([&](const auto& field) {
      if (!is_default(value.*field.member, defaults.*field.member))
        object[field.name] = encode_member(value.*field.member);
    });
    return object;
  } else if constexpr (ListOfRecords<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(encode_member(item));
    return list;
  } else if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, std::optional<int>>) {
    return value ? Json(*value) : Json();
  } else {
    return value;
  }
}

template <typename T>
void decode_member(const Json& json, T& value) {
  if constexpr (HasFields<T>) {
    if (!json.is_object()) throw malformed("the file is damaged: found {} in place of an object", json.type_name());
    for_each_field<T>([&](const auto& field) {
      if (const auto found = json.find(field.name); found != json.end()) decode_member(*found, value.*field.member);
    });
  } else if constexpr (ListOfRecords<T>) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) decode_member(item, value.emplace_back());
  } else if constexpr (NamedEnum<T>) {
    const std::optional<T> named = enum_named<T>(json.get<std::string>());
    if (!named) throw malformed("the file is damaged: {} is not one of {}", json.dump(), join(enum_names(value), ", "));
    value = *named;
  } else if constexpr (std::is_same_v<T, std::optional<int>>) {
    value = json.get<int>();
  } else {
    json.get_to(value);
  }
}

/// A JSON string holds only UTF-8, and a patch may be in any encoding.
Json encode_file_content(const std::string& content) {
  const bool ascii = std::ranges::all_of(content, [](unsigned char byte) { return byte < 0x80; });
  return ascii ? Json(content) : Json{{"hex", to_hex(content)}};
}

std::string decode_file_content(const Json& json) {
  if (!json.is_object()) return json.get<std::string>();
  const auto hex = json.at("hex").get<std::string>();
  std::string content;
  for (size_t at = 0; at < hex.size(); at += 2)
    content += static_cast<char>(std::strtol(hex.substr(at, 2).c_str(), nullptr, 16));
  if (to_hex(content) != hex) throw malformed("the file is damaged: 'hex' must hold pairs of hexadecimal digits");
  return content;
}

template <typename T>
void collect_placeholders(const T& value, std::set<std::string>& names) {
  if constexpr (HasFields<T>) {
    for_each_field<T>([&](const auto& field) {
      if (!field.has(verbatim)) collect_placeholders(value.*field.member, names);
    });
  } else if constexpr (std::is_same_v<T, std::string>) {
    for (const std::string& name : placeholders_in(value)) names.insert(name);
  } else if constexpr (std::is_same_v<T, StringMap::value_type>) {
    collect_placeholders(value.first, names);
    collect_placeholders(value.second, names);
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& item : value) collect_placeholders(item, names);
  }
}

/// Another place for the same archive, or another order of places, changes nothing that is built.
std::vector<Source> source_contents(const std::vector<Source>& sources) {
  std::map<std::string, Source> distinct;
  for (Source source : sources) {
    source.kind = Source::Kind::url;
    source.location.clear();
    source.address.clear();
    source.suite.clear();
    distinct[json_text(encode_member(source))] = source;
  }
  std::vector<Source> contents;
  contents.reserve(distinct.size());
  for (const auto& entry : distinct) contents.push_back(entry.second);
  return contents;
}

void hide_source_credentials(std::vector<Source>& sources) {
  for (Source& source : sources) {
    if (!source.location.starts_with("file://")) source.location = redact_urls(source.location);
    if (!source.address.starts_with("file://")) source.address = redact_urls(source.address);
  }
}

}  // namespace

Json instructions_to_json(const Instructions& instructions) {
  Instructions shown = instructions;
  hide_source_credentials(shown.sources);
  for (Resource& resource : shown.resources) hide_source_credentials(resource.sources);
  Json json = encode_member(shown);
  for (const auto& [name, content] : instructions.files) json["files"][name] = encode_file_content(content);
  return json;
}

Instructions instructions_from_json(const Json& json) {
  Instructions instructions;
  decode_member(json, instructions);
  if (const auto files = json.find("files"); files != json.end()) {
    for (const auto& file : files->items()) instructions.files[file.key()] = decode_file_content(file.value());
  }
  return instructions;
}

Json hashed_instructions(const Instructions& instructions) {
  Instructions hashed;
  for_each_field<Instructions>([&](const auto& field) {
    if (!field.has(unhashed)) hashed.*field.member = instructions.*field.member;
  });
  hashed.sources = source_contents(hashed.sources);
  for (Resource& resource : hashed.resources) resource.sources = source_contents(resource.sources);
  for (const std::string& name : files_named_by(hashed)) {
    const auto file = instructions.files.find(name);
    if (file != instructions.files.end()) hashed.files[name] = sha256_of_text(file->second);
  }
  return instructions_to_json(hashed);
}

Strings files_named_by(const Instructions& instructions) {
  std::set<std::string> names(instructions.build.patches.begin(), instructions.build.patches.end());
  for (const SelfCheck& check : instructions.checks) names.insert(check.files.begin(), check.files.end());
  for (const std::string& name : placeholders_used_by(instructions)) {
    if (name.starts_with("file:")) names.insert(name.substr(5));
  }
  return {names.begin(), names.end()};
}

std::set<std::string> placeholders_used_by(const Instructions& instructions) {
  std::set<std::string> names;
  collect_placeholders(instructions, names);
  return names;
}

}  // namespace cairn
