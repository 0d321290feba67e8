#include "site/spack_file.hpp"

#include <cctype>

#include "site/declared_environment.hpp"
#include "site/user_paths.hpp"

namespace cairn {

void SpackFile::ignore(const Place& place, std::string_view what) const {
  site.ignored.push_back(fmt::format("{}: {}", place.str(), what));
}

std::string SpackFile::expanded(const std::string& text) const {
  Environment known = site.host.environment;
  known["env"] = directory;
  if (known.contains("USER")) known["user"] = known["USER"];
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const bool braced = text.compare(at, 2, "${") == 0;
    const size_t start = at + (braced ? 2 : 1);
    size_t end = start;
    while (text[at] == '$' && (std::isalnum(static_cast<unsigned char>(text[end])) || text[end] == '_')) ++end;
    const auto variable = end == start ? known.end() : known.find(text.substr(start, end - start));
    if (variable == known.end() || (braced && text[end] != '}')) {
      result += text[at++];
    } else {
      result += variable->second;
      at = end + (braced ? 1 : 0);
    }
  }
  return result;
}

fs::path SpackFile::path(const YamlValue* value) const {
  // Older files say `None` for a language that the compiler lacks.
  if (!value || value->string().empty() || value->string() == "None") return {};
  return PathResolver{site.host.environment, directory}.path(expanded(value->string()));
}

Strings SpackFile::modules_of(const YamlValue& entry) const {
  Strings modules;
  for (const YamlValue& module : entry.items_at("modules")) append(modules, split(expanded(module.string()), " "));
  std::erase(modules, "None");
  return modules;
}

StringMap SpackFile::environment_of(const YamlValue& holder) const {
  const YamlValue* changes = holder.find("environment");
  // A build starts with an empty environment, so `unset` and `remove_path` have nothing to take from it.
  if (!changes || changes->children.empty()) return {};
  StringMap environment;
  for (const char* change : {"prepend_path", "set", "append_path"}) {
    for (const YamlValue& variable : changes->entries_at(change)) {
      add_variables(environment, {{variable.key, expanded(variable.scalar)}});
    }
  }
  return environment;
}

}  // namespace cairn
