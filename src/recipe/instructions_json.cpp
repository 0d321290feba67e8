#include "recipe/instructions_json.hpp"

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "recipe/credentials.hpp"
#include "recipe/placeholder_names.hpp"

namespace cairn {
namespace {

// Each type lists its members once, for writing and for reading alike.

void each_member(const Source*, auto&& member) {
  member("kind", &Source::kind);
  member("location", &Source::location);
  member("address", &Source::address);
  member("sha256", &Source::sha256);
  member("tree", &Source::tree);
  member("commit", &Source::commit);
  member("suite", &Source::suite);
  member("subdir", &Source::subdir);
  member("omit", &Source::omit);
  member("prepare", &Source::prepare);
}

void each_member(const Resource*, auto&& member) {
  member("name", &Resource::name);
  member("sources", &Resource::sources);
}

void each_member(const Proof*, auto&& member) {
  member("file", &Proof::file);
  member("contains", &Proof::contains);
  member("symbol", &Proof::symbol);
  member("needs", &Proof::needs);
  member("command", &Proof::command);
  member("prints", &Proof::prints);
  member("load", &Proof::load);
  member("absent", &Proof::absent);
  member("exclusive", &Proof::exclusive);
  member("means", &Proof::means);
  member("feature", &Proof::feature);
}

void each_member(const Waiver*, auto&& member) {
  member("check", &Waiver::check);
  member("match", &Waiver::match);
  member("reason", &Waiver::reason);
}

void each_member(const PrecompileRule*, auto&& member) {
  member("sources", &PrecompileRule::sources);
  member("headers", &PrecompileRule::headers);
}

void each_member(const Build*, auto&& member) {
  member("system", &Build::system);
  member("subdir", &Build::subdir);
  member("args", &Build::args);
  member("tools", &Build::tools);
  member("patches", &Build::patches);
  member("env", &Build::env);
  member("prepare", &Build::prepare);
  member("finish", &Build::finish);
  member("copy", &Build::copy);
  member("precompile", &Build::precompile);
  member("in_source", &Build::in_source);
  member("fortran", &Build::fortran);
}

void each_member(const StackRules*, auto&& member) {
  member("into", &StackRules::into);
  member("only", &StackRules::only);
  member("omit", &StackRules::omit);
  member("copy", &StackRules::copy);
  member("whole", &StackRules::whole);
  member("links", &StackRules::links);
  member("files", &StackRules::files);
  member("scripts", &StackRules::scripts);
}

void each_member(const ModuleRules*, auto&& member) {
  member("set", &ModuleRules::set);
  member("prepend", &ModuleRules::prepend);
  member("loads", &ModuleRules::loads);
  member("family", &ModuleRules::family);
}

void each_member(const SelfCheck*, auto&& member) {
  member("name", &SelfCheck::name);
  member("files", &SelfCheck::files);
  member("build", &SelfCheck::build);
  member("run", &SelfCheck::run);
}

void each_member(const GpuSupport*, auto&& member) {
  member("llvm", &GpuSupport::llvm);
  member("supported", &GpuSupport::supported);
  member("unsupported", &GpuSupport::unsupported);
  member("upstream", &GpuSupport::upstream);
  member("features", &GpuSupport::features);
  member("generic", &GpuSupport::generic);
  member("tests", &GpuSupport::tests);
}

void each_member(const Cost*, auto&& member) {
  member("cpu_seconds", &Cost::cpu_seconds);
  member("serial_seconds", &Cost::serial_seconds);
  member("compile_mb", &Cost::compile_mb);
  member("link_mb", &Cost::link_mb);
  member("stage_mb", &Cost::stage_mb);
  member("install_mb", &Cost::install_mb);
  member("inodes", &Cost::inodes);
  member("target_cpu_seconds", &Cost::target_cpu_seconds);
  member("target_link_mb", &Cost::target_link_mb);
  member("target_code_mb", &Cost::target_code_mb);
}

void each_member(const ExternalRules*, auto&& member) {
  member("expect", &ExternalRules::expect);
  member("prefixes", &ExternalRules::prefixes);
  member("version_command", &ExternalRules::version_command);
  member("version_file", &ExternalRules::version_file);
  member("version_pattern", &ExternalRules::version_pattern);
}

void each_member(const Instructions*, auto&& member) {
  member("summary", &Instructions::summary);
  member("license", &Instructions::license);
  member("notice", &Instructions::notice);
  member("programs", &Instructions::programs);
  member("device_code", &Instructions::device_code);
  member("sources", &Instructions::sources);
  member("resources", &Instructions::resources);
  member("build", &Instructions::build);
  member("proofs", &Instructions::proofs);
  member("waivers", &Instructions::waivers);
  member("stack", &Instructions::stack);
  member("module", &Instructions::module);
  member("checks", &Instructions::checks);
  member("gpu", &Instructions::gpu);
  member("cost", &Instructions::cost);
  member("external", &Instructions::external);
  member("capabilities", &Instructions::capabilities);
}

template <typename T>
concept InstructionRecord = requires(const T* type) {
  each_member(type, std::declval<void (&)(...)>());
};

template <typename T>
concept InstructionList = InstructionRecord<typename T::value_type>;

template <typename T>
bool is_default(const T& value, const T& standard) {
  if constexpr (InstructionRecord<T>) {
    bool same = true;
    each_member(&value, [&](const char*, auto member) { same = same && is_default(value.*member, standard.*member); });
    return same;
  } else if constexpr (InstructionList<T>) {
    return value.empty();
  } else {
    return value == standard;
  }
}

template <typename T>
Json encode_member(const T& value) {
  if constexpr (InstructionRecord<T>) {
    static const T defaults;
    Json object = Json::object();
    each_member(&value, [&](const char* key, auto member) {
      if (!is_default(value.*member, defaults.*member)) object[key] = encode_member(value.*member);
    });
    return object;
  } else if constexpr (InstructionList<T>) {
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
  if constexpr (InstructionRecord<T>) {
    if (!json.is_object()) throw malformed("the file is damaged: found {} in place of an object", json.type_name());
    each_member(&value, [&](const char* key, auto member) {
      if (const auto field = json.find(key); field != json.end()) decode_member(*field, value.*member);
    });
  } else if constexpr (InstructionList<T>) {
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
  constexpr std::string_view digits = "0123456789abcdef";
  const auto hex = json.at("hex").get<std::string>();
  if (hex.size() % 2 != 0 || hex.find_first_not_of(digits) != std::string::npos) {
    throw malformed("the file is damaged: 'hex' must hold pairs of hexadecimal digits");
  }
  std::string content;
  for (size_t at = 0; at < hex.size(); at += 2) {
    content += static_cast<char>(digits.find(hex[at]) * 16 + digits.find(hex[at + 1]));
  }
  return content;
}

template <typename T>
void collect_placeholders(const T& value, std::set<std::string>& names) {
  if constexpr (InstructionRecord<T>) {
    each_member(&value, [&](const char*, auto member) { collect_placeholders(value.*member, names); });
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
  Instructions hashed{.sources = source_contents(instructions.sources), .build = instructions.build};
  for (const Resource& resource : instructions.resources) {
    hashed.resources.push_back({resource.name, source_contents(resource.sources)});
  }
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
