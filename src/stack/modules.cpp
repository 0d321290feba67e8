#include "stack/modules.hpp"

#include <cctype>
#include <regex>

#include <unistd.h>

namespace cairn {
namespace {

/// Lmod 8 counts no references to an empty entry, so one is added only where it can be taken away again.
constexpr std::string_view lua_manuals = R"(local manuals = {}
local alone = (os.getenv("MANPATH") or manuals):gsub(":+$", "") == manuals
prepend_path("MANPATH", alone and manuals .. ":" or manuals)
)";

/// Environment Modules, unlike Lmod, refuses a conflict where users expect a swap.
constexpr std::string_view tcl_swap = R"(if {{[module-info mode load]}} {{
  foreach other [list {}] {{ if {{[is-loaded $other]}} {{ module unload $other }} }}
}}
conflict {}
)";

/// Its pushenv came with 5.1, and 5.2 loses the former value in a swap or at a colon. While unloading, `setenv` unsets
/// and `unsetenv` with a value sets.
constexpr std::string_view tcl_put = R"(proc put {{name value}} {{
  set saved __CAIRN_{}_$name
  set source [expr {{[module-info mode remove] ? $saved : $name}}]
  set former ""
  if {{[info exists ::env($source)]}} {{ set former $::env($source) }}
  setenv $name $value
  if {{$former eq ""}} return
  setenv $saved $former
  if {{[module-info mode remove]}} {{ unsetenv $name $former }}
}}
)";

fs::path lua_file_of(const Stack& stack) { return stack.root() / "modules/lua" / (stack.module_name() + ".lua"); }
fs::path tcl_file_of(const Stack& stack) { return stack.root() / "modules/tcl" / stack.module_name(); }
fs::path lua_default_of(const fs::path& root, const std::string& name) {
  return root / "modules/lua" / name / "default";
}
fs::path tcl_default_of(const fs::path& root, const std::string& name) {
  return root / "modules/tcl" / name / ".version";
}

/// Lua and Tcl both read a backslash before a special character, and `\n`, within double quotes.
std::string quoted_with(std::string_view special, std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\n' || c == '\r') {
      quoted += c == '\n' ? "\\n" : "\\r";
      continue;
    }
    if (special.find(c) != std::string_view::npos) quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string lua_string(std::string_view text) { return quoted_with("\\\"", text); }
std::string tcl_string(std::string_view text) { return quoted_with("\\\"$[]{}", text); }

/// Both tools make a variable's name from it.
std::string family_word(std::string name) {
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) ? c : '_';
  return name;
}

std::string whatis_of(const Stack& stack) {
  if (stack.gpu_targets.empty()) return stack.summary;
  return fmt::format("{} (GPU targets: {})", stack.summary, format_gpu_targets(stack.gpu_targets));
}

std::string tcl_default_text(const Stack& stack) {
  return fmt::format("#%Module\nset ModulesVersion {}\n", tcl_string(tcl_file_of(stack).filename().string()));
}

/// Told by the hash at the end of the version that it names. An empty file is what a crash has left of one of ours.
bool is_foreign_default(const fs::path& file) {
  const fs::file_status status = fs::symlink_status(file);
  if (!fs::exists(status)) return false;
  if (fs::is_symlink(status))
    return !std::regex_match(fs::read_symlink(file).string(), std::regex(R"([^/]+-[a-z2-7]{7}\.lua)"));
  const std::string text = fs::is_regular_file(status) ? read_file(file).substr(0, 512) : "?";
  return !text.empty() && !std::regex_match(text, std::regex("#%Module\nset ModulesVersion \".+-[a-z2-7]{7}\"\n"));
}

}  // namespace

std::string lua_module(const Stack& stack, const Strings& loaded_modules) {
  std::string text = fmt::format("-- Written by cairn for {}.\n", stack.label());
  text += fmt::format("whatis({0})\nhelp({0})\n", lua_string(whatis_of(stack)));
  if (!stack.family.empty()) text += fmt::format("family({})\n", lua_string(family_word(stack.family)));
  for (const std::string& name : loaded_modules) text += fmt::format("depends_on({})\n", lua_string(name));
  // pushenv, unlike setenv, brings the former value back on unloading.
  for (const auto& [name, value] : stack.settings.set) {
    text += fmt::format("pushenv({}, {})\n", lua_string(name), lua_string(value));
  }
  for (const auto& [name, entries] : stack.settings.prepend) {
    const std::string value = lua_string(join(entries, ":"));
    text += name == manual_path ? fmt::format(lua_manuals, value)
                                : fmt::format("prepend_path({}, {})\n", lua_string(name), value);
  }
  return text;
}

std::string tcl_module(const Stack& stack, const Strings& loaded_modules) {
  std::string text = fmt::format("#%Module\n# Written by cairn for {}.\n", stack.label());
  text += fmt::format("module-whatis {0}\nproc ModulesHelp {{}} {{ puts stderr {0} }}\n", tcl_string(whatis_of(stack)));
  Strings rivals = {tcl_string(stack.name)};
  if (!stack.family.empty() && family_word(stack.family) != stack.name) rivals.push_back(family_word(stack.family));
  text += fmt::format(tcl_swap, join(rivals, " "), rivals.front());
  if (!stack.family.empty()) {
    text += fmt::format("if {{[llength [info commands family]]}} {{ family {} }}\n", family_word(stack.family));
  }
  if (!stack.settings.set.empty()) text += fmt::format(tcl_put, short_hash(stack.hash));
  for (const std::string& name : loaded_modules) text += fmt::format("module load {}\n", tcl_string(name));
  for (const auto& [name, value] : stack.settings.set) text += fmt::format("put {} {}\n", name, tcl_string(value));
  for (const auto& [name, entries] : stack.settings.prepend) {
    if (name == manual_path) text += "append-path MANPATH {}\n";
    text += fmt::format("prepend-path {} {}\n", name, tcl_string(join(entries, ":")));
  }
  return text;
}

bool has_modules(const Stack& stack) { return fs::exists(lua_file_of(stack)) && fs::exists(tcl_file_of(stack)); }

void write_modules(const Stack& stack) {
  Strings loaded_modules = texts_of(loaded_by(stack), &Stack::module_name);
  publish_file(lua_file_of(stack), lua_module(stack, loaded_modules));
  publish_file(tcl_file_of(stack), tcl_module(stack, loaded_modules));
}

void remove_modules(const Stack& stack) {
  for (const fs::path& file : {lua_file_of(stack), tcl_file_of(stack)}) {
    remove_tree(file);
    rmdir(file.parent_path().c_str());  // Succeeds for the last of its name.
  }
}

bool is_default_module(const Stack& stack) {
  std::error_code missing;
  return fs::read_symlink(lua_default_of(stack.root(), stack.name), missing) == lua_file_of(stack).filename() &&
         read_file_if_present(tcl_default_of(stack.root(), stack.name)) == tcl_default_text(stack);
}

void make_default_module(const Stack& stack) {
  // The file goes first: it is the step that a full disk stops.
  publish_file(tcl_default_of(stack.root(), stack.name), tcl_default_text(stack));
  publish_symlink(lua_file_of(stack).filename(), lua_default_of(stack.root(), stack.name));
}

std::optional<fs::path> foreign_default_module(const fs::path& root, const std::string& name) {
  for (const fs::path& file : {lua_default_of(root, name), tcl_default_of(root, name)}) {
    if (is_foreign_default(file)) return file;
  }
  return std::nullopt;
}

void remove_default_module(const fs::path& root, const std::string& name) {
  for (const fs::path& file : {lua_default_of(root, name), tcl_default_of(root, name)}) {
    if (!is_foreign_default(file)) remove_tree(file);
  }
}

}  // namespace cairn
