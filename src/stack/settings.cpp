#include "stack/settings.hpp"

#include <algorithm>
#include <cctype>

namespace cairn {
namespace {

Settings usual_search_paths(const fs::path& tree, const TreeLayout& layout) {
  const std::map<std::string, Strings> usual = {
      {"PATH", {"bin"}},
      {"PKG_CONFIG_PATH", {"lib/pkgconfig", "lib64/pkgconfig", "share/pkgconfig"}},
      {"MANPATH", {"share/man", "man"}}};
  Settings settings{.prepend = {{"CMAKE_PREFIX_PATH", {tree.string()}}}};
  for (const auto& [variable, directories] : usual) {
    for (const std::string& directory : directories) {
      if (layout.has(directory)) settings.prepend[variable].push_back(tree / directory);
    }
  }
  return settings;
}

/// A name is the one thing that no shell lets us quote.
const std::string& checked_variable(const Node& node, const std::string& name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) || !std::ranges::all_of(name, fits)) {
    throw malformed("the [module] rules of {} name '{}', which cannot be an environment variable", node.name, name);
  }
  return name;
}

Settings settings_from_rules(const Merge& merge, const Node& node) {
  const Placeholders placeholders = stack_placeholders(merge.plan, node, merge.prefixes, merge.tree);
  Settings settings;
  for (const auto& [name, value] : node.instructions.module.set) {
    settings.set[checked_variable(node, name)] = placeholders.expand(value);
  }
  for (const auto& [name, value] : node.instructions.module.prepend) {
    const Strings entries = split(placeholders.expand(value), ":");
    if (!entries.empty()) settings.prepend[checked_variable(node, name)] = entries;
  }
  return settings;
}

}  // namespace

void Settings::add(const Settings& later) {
  for (const auto& [name, value] : later.set) {
    set[name] = value;
    prepend.erase(name);
  }
  for (const auto& [name, entries] : later.prepend) {
    Strings& all = prepend[name];
    for (const std::string& entry : entries) std::erase(all, entry);
    all.insert(all.begin(), entries.begin(), entries.end());
  }
}

Environment Settings::applied_to(Environment environment) const {
  for (const auto& [name, value] : set) environment[name] = value;
  for (const auto& [name, entries] : prepend) {
    std::string& value = environment[name];
    value.insert(0, join(entries, ":") + (value.empty() && name != manual_path ? "" : ":"));
  }
  return environment;
}

std::string Settings::shell_text() const {
  std::string text;
  for (const auto& [name, value] : set) text += fmt::format("export {}={}\n", name, shell_quote(value));
  for (const auto& [name, entries] : prepend) {
    const std::string rest =
        name == manual_path ? fmt::format(":${{{}-}}", name) : fmt::format("${{{0}:+:${0}}}", name);
    text += fmt::format("export {}={}\"{}\"\n", name, shell_quote(join(entries, ":")), rest);
  }
  return text;
}

Settings settings_of(const Merge& merge, const TreeLayout& layout) {
  Settings settings = usual_search_paths(merge.tree, layout);
  for (const Node* node : merge.members) settings.add(settings_from_rules(merge, *node));
  return settings;
}

}  // namespace cairn
