#include "recipe/placeholder_names.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "recipe/condition.hpp"

namespace cairn {
namespace {

const Strings fixed_placeholders = {"prefix",
                                    "version",
                                    "source",
                                    "build",
                                    "stack",
                                    "cc",
                                    "cxx",
                                    "fc",
                                    "gcc_install_dir",
                                    "amdgpu_target",
                                    "amdgpu_target:cmake",
                                    "test_target",
                                    "test_target:cmake"};

/// Keys whose text is used as it stands.
const std::set<std::string> literal_recipe_keys = {
    "summary", "license", "homepage", "notice", "description", "reason", "means", "url", "git", "external", "old"};

class PlaceholderCheck {
 public:
  PlaceholderCheck(const Recipe& recipe, const std::function<bool(const std::string&)>& is_package)
      : recipe_(recipe), is_package_(is_package), known_(fixed_placeholders) {
    learn_package(recipe.name);
    for (const DependencyRule& rule : recipe.dependencies) learn_package(rule.spec.root.name);
    for (const VariantRule& variant : recipe.variants) {
      known_.push_back("variant:" + variant.name);
      known_.push_back("variant:" + replace_all(variant.name, "_", "-"));
    }
    for (const Resource& resource : recipe.common.resources) known_.push_back("resource:" + resource.name);
    for (const VersionRule& version : recipe.versions) {
      for (const ResourceRule& rule : version.resources) known_.push_back("resource:" + rule.resource.name);
    }
    for (const CaseRule& rule : recipe.cases) {
      for (const TomlValue& table : rule.table.list_at("resources"))
        known_.push_back("resource:" + table.at("name").string());
    }
  }

  void visit(const TomlValue& value) const {
    if (value.is_string() && !contains(value.string(), "{")) return;
    if (literal_recipe_keys.contains(value.key())) return;
    if (value.is_string()) check_text(value.string(), value);
    if (value.is_list()) visit_list(value);
    if (!value.is_table()) return;
    for (const TomlValue& entry : value.entries()) {
      check_text(entry.key(), entry);
      visit(entry);
      if (value.key() == "scripts") check_text(script_text(recipe_, entry.string()), entry);
    }
  }

 private:
  void learn_package(const std::string& name) { known_.insert(known_.end(), {name, "version:" + name}); }

  void visit_list(const TomlValue& list) const {
    for (const TomlValue& item : list.list()) {
      if (item.is_string() && (list.key() == "patches" || list.key() == "files"))
        recipe_.file(item.string(), item.place());
      visit(item);
    }
  }

  void check_text(const std::string& text, const TomlValue& holder) const {
    for (const std::string& name : placeholders_in(text)) {
      if (name.starts_with("file:")) {
        recipe_.file(name.substr(5), holder.place());
      } else if (std::ranges::find(known_, name) == known_.end() && !may_be_dependency(name)) {
        const std::string nearest = suggestion(name, known_);
        throw malformed("unknown placeholder {{{}}}", name)
            .at(holder.place())
            .with_hint(nearest.empty() ? "a package can be named only where it is a dependency" : nearest);
      }
    }
  }

  bool may_be_dependency(const std::string& name) const {
    return !recipe_.dependencies.empty() && is_package_(name.starts_with("version:") ? name.substr(8) : name);
  }

  const Recipe& recipe_;
  const std::function<bool(const std::string&)>& is_package_;
  Strings known_;
};

}  // namespace

std::vector<std::string_view> braced_in(std::string_view text) {
  std::vector<std::string_view> found;
  for (size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
    const size_t close = text.find_first_of("{}", open + 1);
    if (close == std::string_view::npos || text[close] == '{' || (open > 0 && text[open - 1] == '$')) continue;
    found.push_back(text.substr(open + 1, close - open - 1));
  }
  return found;
}

bool spells_placeholder(std::string_view text) {
  const auto fits = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || contains("_-:./+", {&c, 1}); };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) && std::ranges::all_of(text, fits);
}

Strings placeholders_in(std::string_view text) {
  Strings names;
  for (const std::string_view name : braced_in(text)) {
    if (spells_placeholder(name)) names.emplace_back(name);
  }
  return names;
}

std::string script_text(const Recipe& recipe, const std::string& written) {
  const bool names_file = written.starts_with("{file:") && written.find('}') == written.size() - 1;
  return names_file ? recipe.file(written.substr(6, written.size() - 7), recipe.place) : written;
}

void check_placeholders(const TomlValue& document, const Recipe& recipe,
                        const std::function<bool(const std::string&)>& is_package) {
  PlaceholderCheck(recipe, is_package).visit(document);
}

}  // namespace cairn
