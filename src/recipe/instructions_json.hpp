#pragma once

#include <set>

#include "base/json.hpp"
#include "recipe/instructions.hpp"

namespace cairn {

/// Keys are the members' names. A member that has its default is left out, so adding one changes no hash.
Json instructions_to_json(const Instructions& instructions);
/// Throws `Json::exception` for a mistyped field, which `decode_document` words.
Instructions instructions_from_json(const Json& json);

/// The part that decides what lands in the prefix, for the package's hash: checksums but not locations, the build,
/// and the checksums of the files that it names. No prose, costs, proofs, stack, module or self-checks.
Json hashed_instructions(const Instructions& instructions);

/// The files beside the recipe that patches, self-checks and `{file:NAME}` name, sorted.
Strings files_named_by(const Instructions& instructions);

/// The name of each placeholder in any of its texts.
std::set<std::string> placeholders_used_by(const Instructions& instructions);

}  // namespace cairn
