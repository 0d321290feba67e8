#include "recipe/instruction_tables.hpp"

#include <algorithm>
#include <cmath>

#include "recipe/release.hpp"
#include "recipe/tool.hpp"

namespace cairn {
namespace {

template <NamedEnum E>
E read_enum(const TomlValue& value, std::string_view what) {
  const std::string name = lower(trim(value.string()));
  if (const std::optional<E> known = enum_named<E>(name); known && !name.empty()) return *known;
  Strings names = enum_names(E{});
  std::erase(names, "");
  const std::string nearest = suggestion(name, names);
  throw malformed("unknown {} '{}'", what, value.string())
      .at(value.place())
      .with_hint(nearest.empty() ? fmt::format("the {}s are {}", value.key(), join(names, ", ")) : nearest);
}

// What the list of fields cannot say about a table is checked once the table has been read.

void complete(const TomlValue&, const auto&) {}
void complete(const TomlValue& table, Source& source) { complete_source(table, source); }
void complete(const TomlValue& table, Resource& resource) { check_resource(resource, table.place()); }
void complete(const TomlValue& table, Waiver& waiver) {
  waiver.check = name_of(read_enum<Check>(table.at("check"), "check"));
}

void complete(const TomlValue& table, Build& build) {
  const bool sourceless = build.system == BuildSystem::merge || build.system == BuildSystem::bundle;
  if (sourceless && (!build.replace.empty() || !build.replace_installed.empty())) {
    throw malformed("a {} has no files of its own in which to replace text", name_of(build.system)).at(table.place());
  }
  const std::vector<TomlValue>& added = table.list_at("tools");
  build.tools.resize(build.tools.size() - added.size());
  for (const TomlValue& tool : added) {
    try {
      build.tools.push_back(Tool::parse(tool.string()).str());
    } catch (const Error& error) {
      throw error.at(tool.place());
    }
  }
}

void complete(const TomlValue& table, Replacement& edit) {
  if (edit.file.empty()) throw malformed("'file' must name a file").at(table.at("file").place());
  if (edit.old_text.empty()) throw malformed("'old' must hold the text to replace").at(table.at("old").place());
}

void complete(const TomlValue& table, Proof& proof) {
  if (int{!proof.file.empty()} + int{!proof.command.empty()} + int{!proof.load.empty()} != 1) {
    throw malformed("a proof needs exactly one of file, command and load").at(table.place());
  }
  for (const char* key : {"contains", "symbol", "needs"}) {
    if (table.find(key) && proof.file.empty()) throw malformed("'{}' goes with 'file'", key).at(table.place());
  }
  if (table.find("prints") && proof.command.empty()) throw malformed("'prints' goes with 'command'").at(table.place());
}

void complete(const TomlValue& table, BundledLibrary& library) {
  if (!library.version.empty() && !contains(library.version, "{"))
    read_version(library.version, table.at("version").place());
}

void complete(const TomlValue& table, SelfCheck& check) {
  if (!check.build.empty() || !check.run.empty()) return;
  throw malformed("the check '{}' needs 'build' or 'run'", check.name).at(table.place());
}

void complete(const TomlValue& table, Cost&) {
  for (const TomlValue& figure : table.entries()) {
    if (std::isfinite(figure.number()) && figure.number() >= 0) continue;
    throw malformed("'{}' must be a finite number, zero or above", figure.key()).at(figure.place());
  }
}

Strings read_command(const TomlValue& command) {
  if (command.is_list() && !command.list().empty()) return command.strings();
  throw malformed("'{}' must list commands, each a list of words", command.key())
      .at(command.place())
      .with_hint(fmt::format(R"(write {} = [["program", "argument"]])", command.key()));
}

template <HasFields T>
void merge_table(const TomlValue& table, T& into, std::vector<std::string_view> other_keys = {});

template <typename T>
void merge_value(const TomlValue& table, const TomlValue& value, T& into) {
  if constexpr (HasFields<T>) {
    merge_table(value, into);
  } else if constexpr (std::is_same_v<T, std::vector<Source>>) {
    into = read_sources(value);
  } else if constexpr (std::is_same_v<T, std::vector<Resource>>) {
    for (const TomlValue& item : value.list()) {
      Resource resource;
      merge_table(item, resource);
      set_resource(into, std::move(resource));
    }
  } else if constexpr (ListOfRecords<T>) {
    for (const TomlValue& item : value.list()) merge_table(item, into.emplace_back());
  } else if constexpr (std::is_same_v<T, Steps>) {
    for (const TomlValue& command : value.list()) into.push_back(read_command(command));
  } else if constexpr (NamedEnum<T>) {
    into = read_enum<T>(value, table.key() + " " + value.key());
  } else if constexpr (std::is_same_v<T, std::optional<int>>) {
    table.read(value.key(), into.emplace());
  } else {
    table.read(value.key(), into);
  }
}

template <HasFields T>
void merge_fields(const TomlValue& table, T& into) {
  for_each_field<T>([&]<typename Value>(const Field<T, Value>& field) {
    const TomlValue* value = field.has(required_key) ? &table.at(field.key) : table.find(field.key);
    if (!value || field.has(computed)) return;
    Value& member = into.*field.member;
    if constexpr (std::is_same_v<Value, std::string>) {
      const bool listed = field.has(comma_list) && value->is_list();
      member = listed ? join(value->strings(), ",") : field.has(inner_path) ? read_inner_path(*value) : value->string();
    } else {
      merge_value(table, *value, member);
    }
  });
}

template <HasFields T>
void merge_table(const TomlValue& table, T& into, std::vector<std::string_view> other_keys) {
  for_each_field<T>([&](const auto& field) {
    if (!field.has(computed)) other_keys.emplace_back(field.key);
  });
  merge_fields(table.allow_only(other_keys), into);
  complete(table, into);
}

}  // namespace

std::vector<std::string_view> instruction_keys(bool at_top_level) {
  std::vector<std::string_view> keys;
  for_each_field<Instructions>([&](const auto& field) {
    if (!field.has(at_top_level ? computed : computed | top_level)) keys.emplace_back(field.key);
  });
  // There they belong to a version.
  if (at_top_level) std::erase(keys, "sources");
  return keys;
}

void merge_instructions(const TomlValue& table, Instructions& into) { merge_fields(table, into); }

void read_proofs(const TomlValue& table, std::vector<Proof>& into) {
  if (const TomlValue* list = table.find("proof")) merge_value(table, *list, into);
}

std::vector<Source> read_sources(const TomlValue& list) {
  std::vector<Source> sources;
  for (const TomlValue& table : list.list()) {
    if (!table.is_table()) {
      throw malformed("each source must be a table")
          .at(table.place())
          .with_hint(R"(write { url = "...", sha256 = "..." })");
    }
    merge_table(table, sources.emplace_back(), {"url", "git", "apt", "deb", "conda", "directory"});
  }
  return sources;
}

void check_resource(const Resource& resource, const Place& place) {
  if (resource.name.empty() || contains(resource.name, "/") || resource.name == "." || resource.name == "..") {
    throw malformed("a resource's name must be one word, but is '{}'", resource.name).at(place);
  }
  if (resource.sources.empty()) throw malformed("the resource '{}' has no source", resource.name).at(place);
}

std::string read_inner_path(const TomlValue& value) {
  Strings parts = split(value.string(), "/");
  std::erase(parts, ".");
  if (value.string().starts_with('/') || std::ranges::find(parts, "..") != parts.end()) {
    throw malformed("'{}' must be a relative path without '..', but is '{}'", value.key(), value.string())
        .at(value.place());
  }
  return join(parts, "/");
}

}  // namespace cairn
