#pragma once

#include <vector>

#include "base/toml_reader.hpp"
#include "recipe/instructions.hpp"

namespace cairn {

/// The keys that `merge_instructions` reads from a recipe's top level, or else from a case.
std::vector<std::string_view> instruction_keys(bool at_top_level);

/// Appends lists, merges tables and replaces single values. The caller refuses unknown keys of `table` itself.
void merge_instructions(const TomlValue& table, Instructions& into);

/// Appends the table's `proof` list, if it has one.
void read_proofs(const TomlValue& table, std::vector<Proof>& into);

std::vector<Source> read_sources(const TomlValue& list);
/// Adds the kind and the location to a source whose other fields have been read, and checks the whole.
void complete_source(const TomlValue& table, Source& source);
/// The archive at `url`, with the `sha256` of `table`.
Source archive_source(const std::string& url, const TomlValue& table);
void check_resource(const Resource& resource, const Place& place);

/// A relative path that stays inside its directory, in its shortest form; empty for the directory itself.
std::string read_inner_path(const TomlValue& value);

}  // namespace cairn
