#include "support/stacks.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "base/json.hpp"
#include "stack/current.hpp"
#include "store/contents.hpp"

namespace cairn {
namespace {

void add_flaws_of_stack(const Stack& stack, const std::set<std::string>& installed, Strings& flaws) {
  if (!installed.contains(stack.package)) flaws.push_back(stack.label() + " has lost its package");
  for (const std::string& name : stack.loads) {
    if (!read_stack(stack.tree.parent_path() / name)) flaws.push_back(stack.label() + " has lost " + name);
  }
  if (Contents(stack.tree).footprint().inodes != stack.footprint.inodes)
    flaws.push_back(stack.label() + " has changed");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(stack.tree)) {
    if (!fs::exists(entry.path())) flaws.push_back(entry.path().string() + " dangles");
  }
}

/// The hashed names that a module file stands for, or leads to.
Strings stacks_behind(const fs::path& file) {
  const std::regex hashed(R"([-\w]+/[-\w.]+-[a-z2-7]{7})");
  const std::regex reference(R"re((?:local build = |module-alias "[^"]+" )"([^"]+)")re");
  const std::string own = file.parent_path().filename() / replace_all(fs::canonical(file).filename(), ".lua", "");
  if (std::regex_match(own, hashed) && !contains(read_file(file), "local build = ")) return {own};
  const std::string text = read_file(file);
  Strings names;
  for (std::sregex_iterator match(text.begin(), text.end(), reference); match != std::sregex_iterator(); ++match)
    names.push_back(match->str(1));
  std::smatch version;
  if (std::regex_search(text, version, std::regex("ModulesVersion \"(.+)\""))) {
    const std::string name = file.parent_path().filename() / version.str(1);
    if (!contains(text, "module-alias \"" + name + "\"")) names.push_back(name);
  }
  return names;
}

void add_flaws_of_modules(const ModuleTree& tree, const std::set<std::string>& modules, Strings& flaws) {
  for (const fs::path& link : list_directory(tree.stacks())) {
    const std::string name = link.filename();
    if (fs::is_symlink(link) && !name.starts_with('.') && !current_stack_in(tree, name))
      flaws.push_back(name + " dangles");
  }
  for (const fs::path& directory : paths_matching(tree.modules(), "*/*")) {
    for (const fs::path& file : list_directory(directory)) {
      if (is_temporary_name(file)) continue;
      const auto exists = [&](const std::string& name) {
        const fs::path target = directory.parent_path() / name;
        return modules.contains(name) && (fs::exists(target) || fs::exists(target.string() + ".lua"));
      };
      if (!fs::exists(file) || !std::ranges::all_of(stacks_behind(file), exists))
        flaws.push_back(file.string() + " leads nowhere");
    }
  }
}

}  // namespace

std::string cairn_says(const Workspace& workspace, const Strings& arguments) {
  const Result result = workspace.cairn(arguments);
  if (result.status != 0)
    throw failure("cairn {} gave {}: {}{}", join(arguments, " "), result.status, result.out, result.err);
  return std::string(trim(result.out));
}

void copied_package(const Workspace& workspace, const std::string& name, const std::string& rules,
                    const std::map<std::string, std::string>& files, const std::string& version) {
  workspace.package(name, rules + "\n[build]\nsystem = \"copy\"\n", files, version);
}

void greeting_package(const Workspace& workspace, const std::string& name, const std::string& rules,
                      const std::string& version) {
  copied_package(workspace, name, rules, {{"bin/" + name, fmt::format("#!/bin/sh\necho {} {}\n", name, version)}},
                 version);
}

Strings listed(const Workspace& workspace, const std::string& what) {
  const Json listing = Json::parse(cairn_says(workspace, {"list", "--json"}));
  Strings labels;
  for (const Json& entry : listing.at(what)) {
    labels.push_back(entry.at("name").get<std::string>() + "@" + entry.at("version").get<std::string>());
  }
  return labels;
}

std::string module_of(const Workspace& workspace, const std::string& spec) {
  const std::optional<Stack> stack = read_stack(cairn_says(workspace, {"location", "--stack", spec}));
  if (!stack) throw failure("{} has no stack", spec);
  return stack->module_name();
}

Strings flaws_of_root(const fs::path& root) {
  const std::vector<Installation> packages = Store({.root = root}).installations();
  std::set<std::string> installed;
  for (const Installation& installation : packages) installed.insert(installation.package.hash);
  Strings flaws;
  for (const Installation& installation : packages) {
    const Json recorded = Json::parse(read_file(records_of(installation.prefix) / "files.json"));
    if (recorded != Contents(installation.prefix).fingerprints())
      flaws.push_back(installation.label() + " has changed");
    for (const std::string& hash : installation.needs) {
      if (!installed.contains(hash)) flaws.push_back(installation.label() + " has lost /" + hash);
    }
  }
  std::set<std::string> modules;
  for (const Stack& stack : stacks_in(root)) {
    modules.insert(stack.module_name());
    add_flaws_of_stack(stack, installed, flaws);
  }
  for (const ModuleTree& tree : module_trees_of(root)) add_flaws_of_modules(tree, modules, flaws);
  return flaws;
}

}  // namespace cairn
