#include "stack/modules.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include <unistd.h>

#include "stack/module_text.hpp"

namespace cairn {
namespace {

fs::path lua_file_of(const ModuleTree& tree, const std::string& module) {
  return tree.modules() / "lua" / (module + ".lua");
}
fs::path tcl_file_of(const ModuleTree& tree, const std::string& module) { return tree.modules() / "tcl" / module; }
fs::path lua_default_of(const ModuleTree& tree, const std::string& name) {
  return tree.modules() / "lua" / name / "default";
}
/// One for all packages, since Lmod 8.7 ignores a package's own beside a `default`.
fs::path lua_settings_of(const ModuleTree& tree) { return tree.modules() / "lua" / ".modulerc.lua"; }
fs::path tcl_settings_of(const ModuleTree& tree, const std::string& name) {
  return tree.modules() / "tcl" / name / ".version";
}

bool is_there(const fs::path& file) { return fs::exists(fs::symlink_status(file)); }

/// A file that `write_modules` made for a package as a whole, and not for one stack.
bool is_generated(const fs::path& file) {
  return fs::is_regular_file(fs::symlink_status(file)) && contains(read_file(file).substr(0, 512), generated_notice);
}

/// An empty file is what a crash has left of one of ours.
bool is_foreign_file(const fs::path& file) {
  return is_there(file) && !is_generated(file) && !(fs::is_regular_file(file) && fs::is_empty(file));
}

bool is_foreign_lua_default(const fs::path& link) {
  if (!fs::is_symlink(link)) return is_foreign_file(link);
  const fs::path target = fs::read_symlink(link);
  return !std::regex_match(target.string(), std::regex(R"([^/]+-[a-z2-7]{7}\.lua)")) &&
         !is_generated(link.parent_path() / target);
}

/// Release 0.1 wrote no notice, and is told by the hash at the end of the version that it names.
bool is_foreign_tcl_settings(const fs::path& file) {
  return is_foreign_file(file) && !(fs::is_regular_file(file) &&
                                    std::regex_match(read_file(file).substr(0, 512),
                                                     std::regex("#%Module\nset ModulesVersion \".+-[a-z2-7]{7}\"\n")));
}

/// Empty text removes the file.
void update_file(const fs::path& file, const std::string& text) {
  if (text.empty()) return remove_tree(file);
  if (read_file_if_present(file) != text) publish_file(file, text);
}

/// Returns the files that belong to the set.
std::set<fs::path> write_named_lua_files(const ModuleSet& set, const std::vector<ModuleContent>& contents) {
  std::set<fs::path> files;
  for (const Module& module : set.modules()) {
    const std::string name = published_name(set, module);
    if (name == module.stack.module_name()) continue;
    files.insert(lua_file_of(set.tree(), name));
    if (module.stack.damaged) continue;
    std::vector<ModuleContent> builds = contents;
    std::erase_if(builds, [&](const ModuleContent& build) { return !set.find(build.stack, module.suffix); });
    std::erase_if(builds, [&](const ModuleContent& build) { return build.stack.version != module.stack.version; });
    update_file(lua_file_of(set.tree(), name), lua_named_module(module.stack, builds));
  }
  return files;
}

ModuleNames names_in_set(const ModuleSet& set) {
  ModuleNames names;
  std::set<std::string> shown;
  for (const Module& module : set.modules()) {
    const std::string name = published_name(set, module);
    const std::string hashed = module.stack.module_name();
    if (name != hashed) names.aliases[name] = hashed;
    names.hidden.insert({name, hashed});
    const bool is_retired = module.staged || !module.deprecation.empty();
    if (&module == set.current() || (name == module.wanted_name() && !is_retired)) shown.insert(name);
  }
  for (const std::string& name : shown) names.hidden.erase(name);
  if (set.current()) names.default_module = published_name(set, *set.current());
  return names;
}

void update_lua_default(const ModuleSet& set, const std::string& module) {
  const fs::path link = lua_default_of(set.tree(), set.name());
  if (is_foreign_lua_default(link)) return;
  if (module.empty()) return remove_tree(link);
  const fs::path target = lua_file_of(set.tree(), module).filename();
  std::error_code missing;
  if (fs::read_symlink(link, missing) != target) publish_symlink(target, link);
}

}  // namespace

std::string published_name(const ModuleSet& set, const Module& module) {
  const std::string name = module.wanted_name();
  const bool is_free = !is_foreign_file(lua_file_of(set.tree(), name)) && !is_there(tcl_file_of(set.tree(), name));
  return is_free && set.holds_name(module) ? name : module.stack.module_name();
}

void write_modules(const ModuleSet& set) {
  const ModuleTree& tree = set.tree();
  std::vector<ModuleContent> contents;
  for (const Module& module : set.modules()) {
    if (module.stack.damaged || set.find(module.stack) != &module) continue;
    contents.push_back(content_of(module, tree));
    update_file(lua_file_of(tree, module.stack.module_name()), lua_module(contents.back()));
    update_file(tcl_file_of(tree, module.stack.module_name()), tcl_module(contents.back()));
  }

  const ModuleNames names = names_in_set(set);
  if (const fs::path file = lua_settings_of(tree); !is_foreign_file(file))
    update_file(file, lua_settings(read_file_if_present(file).value_or(""), set.name(), names));
  const std::set<fs::path> named = write_named_lua_files(set, contents);
  if (const fs::path file = tcl_settings_of(tree, set.name()); !is_foreign_tcl_settings(file))
    update_file(file, set.modules().empty() ? "" : tcl_settings(names));
  update_lua_default(set, names.default_module);

  for (const fs::path& file : list_directory(tree.modules() / "lua" / set.name())) {
    if (!file.filename().native().starts_with('.') && !named.contains(file) && is_generated(file)) remove_tree(file);
  }
}

void remove_module_files(const ModuleTree& tree, const Stack& stack) {
  for (const fs::path& file : {lua_file_of(tree, stack.module_name()), tcl_file_of(tree, stack.module_name())}) {
    remove_tree(file);
    rmdir(file.parent_path().c_str());  // Succeeds for the last of its name.
  }
}

bool has_module_file(const ModuleTree& tree, const Stack& stack) {
  return fs::exists(lua_file_of(tree, stack.module_name())) || fs::exists(tcl_file_of(tree, stack.module_name()));
}

std::optional<fs::path> foreign_default_module(const ModuleTree& tree, const std::string& name) {
  if (is_foreign_lua_default(lua_default_of(tree, name))) return lua_default_of(tree, name);
  if (is_foreign_tcl_settings(tcl_settings_of(tree, name))) return tcl_settings_of(tree, name);
  return std::nullopt;
}

}  // namespace cairn
