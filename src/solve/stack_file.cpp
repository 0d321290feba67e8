#include "solve/stack_file.hpp"

#include <algorithm>

#include "base/toml_reader.hpp"

namespace cairn {
namespace {

constexpr const char* stack_file_example =
    R"(a stack file is TOML, such as: specs = ["rocm amdgpu_target=gfx90a", "openmpi+rocm"])";

std::string suffix_in(const TomlValue& entry) {
  const TomlValue* suffix = entry.is_table() ? entry.allow_only({"spec", "suffix"}).find("suffix") : nullptr;
  try {
    return suffix ? checked_suffix(suffix->string()) : "";
  } catch (const Error& error) {
    throw error.at(suffix->place());
  }
}

void add_stack_entries(const TomlValue& table, const std::string& partition, StackFile& file) {
  for (const TomlValue& entry : table.list_at("specs")) {
    const std::string suffix = suffix_in(entry);
    const TomlValue& text = entry.is_table() ? entry.at("spec") : entry;
    for (Spec& spec : parse_specs(text.string(), text.place()))
      file.entries.push_back({std::move(spec), suffix, partition});
  }
}

void add_partition(const TomlValue& table, StackFile& file) {
  const TomlValue& spec = table.allow_only({"spec", "specs"}).at("spec");
  file.partitions.push_back(Partition::parse(table.key(), spec.string(), spec.place()));
  add_stack_entries(table, table.key(), file);
  const auto is_for_it = [&](const StackEntry& entry) {
    return entry.partition.empty() || entry.partition == table.key();
  };
  if (std::ranges::none_of(file.entries, is_for_it)) {
    throw malformed("the stack file lists no specs for the partition {}", table.key())
        .at(table.place())
        .with_hint("the 'specs' that all partitions share go above the first [partitions.NAME]");
  }
}

}  // namespace

Unify parse_unify(std::string_view text, const Place& place) {
  const std::string word = lower(trim(text));
  if (word == "true") return Unify::all;
  if (word == "false") return Unify::none;
  if (word == "when_possible") return Unify::when_possible;
  throw malformed("'unify' must be true, false or when_possible, but is '{}'", text).at(place);
}

StackFile parse_stack_file(std::string_view text, const std::string& origin) {
  TomlValue document;
  try {
    document = TomlValue::parse(text, origin);
  } catch (const Error& error) {
    throw error.hint().empty() ? error.with_hint(stack_file_example) : error;
  }
  document.check_format();
  document.allow_only({"format", "specs", "unify", "partitions"});

  StackFile file;
  if (const TomlValue* unify = document.find("unify"))
    file.unify = parse_unify(unify->is_boolean() ? fmt::to_string(unify->boolean()) : unify->string(), unify->place());
  add_stack_entries(document, "", file);
  for (const TomlValue& table : document.entries_at("partitions")) add_partition(table, file);
  if (file.entries.empty()) throw malformed("the stack file lists no specs").at({origin}).with_hint(stack_file_example);
  return file;
}

}  // namespace cairn
