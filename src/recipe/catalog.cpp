#include "recipe/catalog.hpp"

#include <algorithm>
#include <set>

#include "recipe/placeholder_names.hpp"
#include "recipe/recipe_reader.hpp"

namespace cairn {
namespace {

constexpr const char* recipe_file_name = "recipe.toml";

bool names_a_recipe_directory(const std::string& name) {
  return !name.empty() && name[0] != '.' && !contains(name, "/");
}

bool stays_beside_recipe(const std::string& name) { return !name.starts_with('/') && is_within("x/" + name, "x"); }

/// The packages or programs in the list under `key`. Looks at that key alone, so that a fault elsewhere in the
/// recipe is reported only to those who then use it.
Strings names_listed(const TomlValue& document, const std::string& key) {
  Strings names;
  for (const TomlValue& entry : document.list_at(key)) {
    const std::string& written = (entry.is_table() ? entry.at("spec") : entry).string();
    names.push_back(key == "provides" ? parse_spec(written, {}).root.name : written);
  }
  return names;
}

/// For a text that is not TOML.
bool seems_to_list(const std::string& text, const std::string& key, const std::string& item) {
  return std::ranges::any_of(lines_of(text), [&](const std::string& line) {
    return trim(line).starts_with(key) && contains(line, '"' + item);
  });
}

}  // namespace

Catalog::Catalog(Paths repositories) : repositories_(std::move(repositories)) {}

Catalog Catalog::from_texts(const StringMap& texts) {
  Catalog catalog(Paths{});
  for (const auto& [name, text] : texts) {
    catalog.memory_[contains(name, "/") ? name : name + "/" + recipe_file_name] = text;
  }
  return catalog;
}

const TomlValue& Catalog::Text::document() {
  if (!parsed) parsed = std::make_shared<const TomlValue>(TomlValue::parse(content, directory / recipe_file_name));
  return *parsed;
}

std::optional<Catalog::Text> Catalog::text_of(const std::string& name) const {
  if (!names_a_recipe_directory(name)) return std::nullopt;
  if (const auto text = memory_.find(name + "/" + recipe_file_name); text != memory_.end()) {
    return Text{text->second, name};
  }
  for (const fs::path& repository : repositories_) {
    if (auto text = read_file_if_present(repository / name / recipe_file_name)) {
      return Text{std::move(*text), repository / name};
    }
  }
  return std::nullopt;
}

RecipeFiles Catalog::files_in(const fs::path& directory) const {
  if (memory_.empty()) {
    return [directory](const std::string& name) {
      return stays_beside_recipe(name) ? read_file_if_present(directory / name) : std::nullopt;
    };
  }
  const std::string start = directory.string() + "/";
  StringMap files;
  for (auto file = memory_.lower_bound(start); file != memory_.end() && file->first.starts_with(start); ++file) {
    files[file->first.substr(start.size())] = file->second;
  }
  return [files](const std::string& name) {
    const auto file = files.find(name);
    return file == files.end() ? std::nullopt : std::optional(file->second);
  };
}

Paths Catalog::release_files(const fs::path& directory) const {
  Paths files = memory_.empty() ? list_directory(directory / "releases") : Paths{};
  const std::string start = (directory / "releases/").string();
  for (auto file = memory_.lower_bound(start); file != memory_.end() && file->first.starts_with(start); ++file) {
    files.emplace_back(file->first);
  }
  std::erase_if(files, [](const fs::path& file) {
    return file.extension() != ".toml" || file.filename().string().starts_with('.');
  });
  return files;
}

Recipe Catalog::load(const std::string& name, Text& text) const {
  const RecipeFiles files = files_in(text.directory);
  std::vector<ReleaseDocument> releases;
  for (const fs::path& file : release_files(text.directory)) {
    releases.push_back({file.stem(), TomlValue::parse(files("releases" / file.filename()).value_or(""), file)});
  }
  const TomlValue& document = text.document();
  Recipe recipe = read_recipe(name, document, releases, files);
  check_placeholders(document, recipe,
                     [&](const std::string& other) { return text_of(other) || !providers(other).empty(); });
  return recipe;
}

/// The search for providers may have parsed it already. Waiting for a search that runs would cost more than parsing.
std::optional<Catalog::Text> Catalog::parsed_text_of(const std::string& name) const {
  const std::unique_lock lock(*index_mutex_, std::try_to_lock);
  return lock && offers_ && offers_->contains(name) ? std::optional(offers_->at(name)) : std::nullopt;
}

const Recipe* Catalog::find(const std::string& name) const {
  std::unique_lock lock(*recipes_mutex_);
  auto entry = recipes_.find(name);
  if (entry == recipes_.end()) {
    lock.unlock();
    std::optional<Text> text = parsed_text_of(name);
    if (!text) text = text_of(name);
    std::optional<Recipe> loaded = text ? std::optional(load(name, *text)) : std::nullopt;
    lock.lock();
    entry = recipes_.emplace(name, std::move(loaded)).first;
  }
  const std::optional<Recipe>& recipe = entry->second;
  return recipe ? &*recipe : nullptr;
}

const Recipe& Catalog::at(const std::string& name) const {
  if (const Recipe* recipe = find(name)) return *recipe;
  throw unknown(name);
}

Error Catalog::unknown(const std::string& name) const {
  const std::string nearest = suggestion(name, names());
  return failure("there is no package '{}'", name)
      .with_hint(nearest.empty()
                     ? "'cairn info' lists the packages; --repo DIR adds recipes, and --config FILE declares externals"
                     : nearest);
}

const Strings& Catalog::names() const {
  const std::scoped_lock lock(*index_mutex_);
  if (names_) return *names_;
  std::set<std::string> found;
  for (const auto& file : memory_) found.insert(file.first.substr(0, file.first.find('/')));
  for (const fs::path& repository : repositories_) {
    for (const fs::path& directory : list_directory(repository)) {
      std::error_code unreadable;
      if (fs::exists(directory / recipe_file_name, unreadable)) found.insert(directory.filename());
    }
  }
  std::erase_if(found, [](const std::string& name) { return !names_a_recipe_directory(name); });
  return names_.emplace(found.begin(), found.end());
}

Strings Catalog::recipes_listing(const std::string& key, const std::string& item) const {
  const std::scoped_lock lock(*index_mutex_);
  if (!offers_) {
    offers_.emplace();
    for (const std::string& name : names()) {
      try {
        Text text = text_of(name).value_or(Text{});
        if (contains(text.content, "provides") || contains(text.content, "programs"))
          offers_->emplace(name, std::move(text));
      } catch (const Error&) {
        continue;  // A recipe that cannot be read offers nothing. Asking for it by name says why.
      }
    }
  }
  Strings found;
  for (auto& [name, text] : *offers_) {
    if (!contains(text.content, key) || !contains(text.content, item)) continue;
    try {
      if (std::ranges::count(names_listed(text.document(), key), item) > 0) found.push_back(name);
    } catch (const Error&) {
      if (seems_to_list(text.content, key, item)) found.push_back(name);
    }
  }
  return found;
}

Strings Catalog::providers(const std::string& name) const { return recipes_listing("provides", name); }

const Recipe* Catalog::supplier(const std::string& program) const {
  const Strings suppliers = recipes_listing("programs", program);
  return suppliers.empty() ? nullptr : find(suppliers.front());
}

}  // namespace cairn
