#pragma once

#include <string>
#include <vector>

#include "base/toml_reader.hpp"
#include "recipe/instructions.hpp"

namespace cairn {

/// A recipe's `sources` list.
std::vector<Source> read_sources(const TomlValue& list);

/// Appends the commands under `key`, if the table has it.
void read_steps(const TomlValue& table, std::string_view key, Steps& into);

/// A relative path that stays inside its directory, in its shortest form; empty for the directory itself.
std::string read_inner_path(const TomlValue& value);

}  // namespace cairn
