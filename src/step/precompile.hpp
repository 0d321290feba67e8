#pragma once

#include <optional>

#include "base/process.hpp"
#include "step/compiler_call.hpp"
#include "step/precompile_rule.hpp"

namespace cairn {

/// Leaves the rules where the build's compiles find them. Once for each stage: the headers made from them take this
/// file's time, and make compiles everything again if that changes.
void store_precompile_rules(const std::vector<PrecompileRule>& rules, const Control& control);

/// Those of every rule that matches the call's source, in the recipe's order. None if they could change it.
Strings headers_to_precompile(const CompilerCall& call, const Control& control);

/// One header that includes them all, precompiled now unless an earlier compile with the same flags has done so.
/// Nothing if there are none, or if they do not compile: they may include what the build has yet to generate.
std::optional<fs::path> precompiled_header_for(const CompilerCall& call, const Control& control,
                                               const Environment& environment);

}  // namespace cairn
