#pragma once

#include <string>
#include <string_view>

#include "plan/plan.hpp"

namespace cairn {

/// All that decides what a package's prefix holds, one fact a line. The first line gives the record's own version.
/// The dependencies of `node` must have their hashes already.
Strings hash_record(const Plan& plan, const Node& node);

/// The values that `part` of a node's instructions takes from placeholders, where no other line of the record decides
/// them.
StringMap uncovered_placeholders(const Plan& plan, const Node& node, const Instructions& part);

constexpr size_t hash_length = 20;

/// In lower-case base 32.
std::string hash_of(const Strings& record);
bool is_hash(std::string_view text);

/// The start that is shown to users.
inline std::string short_hash(const std::string& hash) { return hash.substr(0, 7); }

/// Sets every node's hash, from the leaves up.
void assign_hashes(Plan& plan);

}  // namespace cairn
