#pragma once

#include <vector>

#include "base/toml_reader.hpp"
#include "recipe/instructions.hpp"

namespace cairn {

/// Merges the keys that a recipe's top level and its cases have in common: lists are appended, tables are merged and
/// single values are replaced.
void merge_instructions(const TomlValue& table, Instructions& into);

/// Appends the table's `proof` list, if it has one.
void read_proofs(const TomlValue& table, std::vector<Proof>& into);

ExternalRules read_external_rules(const TomlValue& table);

}  // namespace cairn
