#include "stack/modules.hpp"

#include <cctype>
#include <set>

#include <unistd.h>

namespace cairn {
namespace {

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
    if (name == manual_path) text += "append_path(\"MANPATH\", \":\")\n";
    text += fmt::format("prepend_path({}, {})\n", lua_string(name), lua_string(join(entries, ":")));
  }
  return text;
}

std::string tcl_module(const Stack& stack, const Strings& loaded_modules) {
  std::string text = fmt::format("#%Module\n# Written by cairn for {}.\n", stack.label());
  text += fmt::format("module-whatis {0}\nproc ModulesHelp {{}} {{ puts stderr {0} }}\n", tcl_string(whatis_of(stack)));
  text += fmt::format(
      "# Before 5.1, Environment Modules can neither swap a module nor restore a variable.\n"
      "if {{[llength [info commands pushenv]]}} {{\n  set put pushenv\n  family {}\n}} else {{\n  set put setenv\n"
      "  conflict {}\n}}\n",
      family_word(stack.family.empty() ? stack.name : stack.family), tcl_string(stack.name));
  for (const std::string& name : loaded_modules) text += fmt::format("module load {}\n", tcl_string(name));
  for (const auto& [name, value] : stack.settings.set) text += fmt::format("$put {} {}\n", name, tcl_string(value));
  for (const auto& [name, entries] : stack.settings.prepend) {
    if (name == manual_path) text += "append-path MANPATH {}\n";
    text += fmt::format("prepend-path {} {}\n", name, tcl_string(join(entries, ":")));
  }
  return text;
}

bool has_modules(const Stack& stack) { return fs::exists(lua_file_of(stack)) && fs::exists(tcl_file_of(stack)); }

void write_modules(const Stack& stack) {
  Strings loaded_modules;
  for (const Stack& loaded : loaded_by(stack)) loaded_modules.push_back(loaded.module_name());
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

void remove_default_module(const fs::path& root, const std::string& name) {
  remove_tree(lua_default_of(root, name));
  remove_tree(tcl_default_of(root, name));
}

}  // namespace cairn
