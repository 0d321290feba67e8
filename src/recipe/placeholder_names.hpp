#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "recipe/recipe.hpp"

namespace cairn {

/// What stands in each innermost pair of braces that follows no `$`, as views into `text`.
std::vector<std::string_view> braced_in(std::string_view text);

/// Tells `hip` and `file:a.cfg` from the `2,3` of a regular expression and the ` x; ` of a script.
bool spells_placeholder(std::string_view text);

/// The NAME of each `{NAME}`, but not of `${NAME}` or of the `{2,3}` in a regular expression.
Strings placeholders_in(std::string_view text);

/// A stack's script or a word of a proof's command that is just `{file:NAME}` stands for the text of that file: no
/// recipe file is at hand when they run. The text may hold placeholders too.
std::string script_text(const Recipe& recipe, const std::string& written);

/// Refuses a placeholder in `document` that can have no value, and a file that it names but that is not there.
/// Indirect dependencies are known only in a plan, so any that `is_package` knows passes here.
void check_placeholders(const TomlValue& document, const Recipe& recipe,
                        const std::function<bool(const std::string&)>& is_package);

}  // namespace cairn
