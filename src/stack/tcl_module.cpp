#include "stack/module_text.hpp"

// While a module is unloaded, `setenv` unsets, and `unsetenv` with a value sets. The variables that start with __CAIRN_
// mean what they do in lua_module.cpp.

namespace cairn {
namespace {

/// Environment Modules, unlike Lmod, refuses a conflict where users expect a swap.
constexpr std::string_view tcl_swap = R"(if {{[module-info mode load]}} {{
  foreach other [list {}] {{ if {{[is-loaded $other]}} {{ module unload $other }} }}
}}
conflict {}
)";

constexpr std::string_view tcl_value_of = R"(proc value_of {name} {
  if {[info exists ::env($name)]} { return $::env($name) }
}
)";

/// Its pushenv came with 5.1, and 5.2 loses the former value in a swap or at a colon.
///
/// What `setenv` unsets stays readable until the command ends, and would pass for a former value. Our modules therefore
/// unset with an empty value, and distrust the environment if the command began with a rival that is not ours.
constexpr std::string_view tcl_put = R"(proc replaces_foreign_module {{}} {{
  set channel [open /proc/self/environ]
  set at_start [lsearch -inline [split [read $channel] \0] LOADEDMODULES=*]
  close $channel
  foreach loaded [split $at_start :=] {{
    if {{[regexp {{^({rivals})(/|$)}} $loaded] && ![regexp -- {{-[a-z2-7]{{7}}$}} $loaded]}} {{ return 1 }}
  }}
  return 0
}}
proc put {{name value}} {{
  set saved __CAIRN_{hash}_$name
  if {{[module-info mode remove]}} {{
    set former [value_of $saved]
    setenv $saved ""
    setenv $name ""
    if {{$former ne ""}} {{ unsetenv $name $former }}
    return
  }}
  if {{[value_of __CAIRN_OFFERED_$name] ne ""}} {{
    unsetenv __CAIRN_OFFERED_$name
  }} elseif {{[value_of $name] ne "" && ![replaces_foreign_module]}} {{
    setenv $saved [value_of $name]
  }}
  setenv $name $value
}}
)";

constexpr std::string_view tcl_guest = R"(proc offer {{name value}} {{
  if {{![module-info mode remove]}} {{
    if {{[value_of $name] ne ""}} return
    setenv __CAIRN_OFFERED_$name {hash}
    setenv $name $value
  }} elseif {{[value_of __CAIRN_OFFERED_$name] eq "{hash}"}} {{
    setenv __CAIRN_OFFERED_$name ""
    if {{[value_of $name] eq $value}} {{ setenv $name "" }}
  }}
}}
set role alone
foreach host [list {families}] {{ if {{[is-loaded $host]}} {{ set role beside }} }}
foreach sign [list {signs}] {{ if {{[value_of $sign] ne ""}} {{ set role beside }} }}
if {{[module-info mode remove]}} {{ set role [value_of __CAIRN_ROLE_{hash}] }}
setenv __CAIRN_ROLE_{hash} $role
set beside [expr {{$role eq "beside"}}]
)";

std::string tcl_string(std::string_view text) { return quoted_with("\\\"$[]{}", text); }

std::string tcl_prepend(const std::string& variable, const Strings& entries) {
  return fmt::format("{}prepend-path {} {}\n", variable == manual_path ? "append-path MANPATH {}\n" : "", variable,
                     tcl_string(join(entries, ":")));
}

std::string tcl_search_paths(const ModuleContent& content) {
  std::string alone;
  for (const auto& [variable, entries] : content.stack.settings.prepend) alone += tcl_prepend(variable, entries);
  if (!content.guest) return alone;
  std::string beside;
  for (const auto& [variable, entries] : content.guest->own_directories) beside += tcl_prepend(variable, entries);
  for (const auto& [variable, entries] : content.stack.settings.prepend) {
    if (variable != manual_path) beside += fmt::format("append-path {} {}\n", variable, tcl_string(join(entries, ":")));
  }
  return fmt::format("if {{$beside}} {{\n{}}} else {{\n{}}}\n", beside, alone);
}

/// The names of the modules that this one replaces.
Strings rivals_of(const Stack& stack) {
  const std::string family = variable_word(stack.family);
  return family.empty() || family == stack.name ? Strings{stack.name} : Strings{stack.name, family};
}

std::string tcl_rivalry(const Stack& stack) {
  const std::string family = variable_word(stack.family);
  const Strings rivals = texts_of(rivals_of(stack), tcl_string);
  return fmt::format(tcl_swap, join(rivals, " "), rivals.front()) +
         (family.empty() ? "" : fmt::format("if {{[llength [info commands family]]}} {{ family {} }}\n", family));
}

}  // namespace

std::string tcl_module(const ModuleContent& content) {
  const Stack& stack = content.stack;
  const std::optional<Guest>& guest = content.guest;
  const auto unless_beside = [](const std::string& line) { return "if {!$beside} { " + line + " }"; };

  std::string text = fmt::format("#%Module\n# Written by cairn for {}.\n", stack.label());
  for (const std::string& line : content.whatis) text += fmt::format("module-whatis {}\n", tcl_string(line));
  text += fmt::format("proc ModulesHelp {{}} {{ puts stderr {} }}\n", tcl_string(content.help));
  if (!content.warning.empty())
    text += fmt::format("if {{[module-info mode load]}} {{ puts stderr {} }}\n", tcl_string(content.warning));
  text += tcl_rivalry(stack);
  if (guest || !stack.settings.set.empty())
    text += std::string(tcl_value_of) + fmt::format(tcl_put, fmt::arg("hash", short_hash(stack.hash)),
                                                    fmt::arg("rivals", join(rivals_of(stack), "|")));
  if (guest) {
    text += fmt::format(tcl_guest, fmt::arg("hash", short_hash(stack.hash)),
                        fmt::arg("families", join(guest->families, " ")), fmt::arg("signs", join(guest->signs, " ")));
  }
  for (const Stack& loaded : content.loads) {
    const std::string line = "module load " + tcl_string(loaded.module_name());
    text += (guest && guest->loads.contains(loaded.name) ? unless_beside(line) : line) + "\n";
  }
  for (const auto& [name, value] : stack.settings.set) {
    const std::string setting = name + " " + tcl_string(value);
    text += (guest && guest->variables.contains(name) ? unless_beside("offer " + setting) : "put " + setting) + "\n";
  }
  return text + tcl_search_paths(content);
}

std::string tcl_settings(const ModuleNames& names) {
  std::string text = fmt::format("#%Module\n# {}\n", generated_notice);
  if (!names.default_module.empty())
    text += fmt::format("set ModulesVersion {}\n", tcl_string(fs::path(names.default_module).filename().string()));
  for (const auto& [name, hashed] : names.aliases)
    text += fmt::format("module-alias {} {}\n", tcl_string(name), tcl_string(hashed));
  if (names.hidden.empty()) return text;
  // Hiding came with Environment Modules 4.6.
  return text + fmt::format("if {{[llength [info commands module-hide]]}} {{ module-hide {} }}\n",
                            join(texts_of(names.hidden, tcl_string), " "));
}

}  // namespace cairn
