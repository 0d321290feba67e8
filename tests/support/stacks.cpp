#include "support/stacks.hpp"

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

void add_flaws_of_modules(const fs::path& root, const std::set<std::string>& modules, Strings& flaws) {
  for (const fs::path& language : list_directory(root / "modules")) {
    for (const fs::path& directory : list_directory(language)) {
      for (const fs::path& file : list_directory(directory)) {
        std::string version = file.filename();
        if (version == "default") version = fs::read_symlink(file);
        if (version == ".version") version = split(read_file(file), "\"").at(1);
        if (version.starts_with('.')) continue;
        const std::string name = directory.filename().string() + "/" + replace_all(version, ".lua", "");
        if (!modules.contains(name) || !fs::exists(directory / version))
          flaws.push_back(file.string() + " leads nowhere");
      }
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
  for (const fs::path& link : list_directory(stacks_of(root))) {
    const std::string name = link.filename();
    if (fs::is_symlink(link) && !name.starts_with('.') && !current_stack_in(root, name))
      flaws.push_back(name + " dangles");
  }
  add_flaws_of_modules(root, modules, flaws);
  return flaws;
}

}  // namespace cairn
