#include "recipe/catalog.hpp"

#include <algorithm>
#include <set>

#include "recipe/condition.hpp"
#include "recipe/placeholder_names.hpp"
#include "recipe/recipe_reader.hpp"

namespace cairn {
namespace {

constexpr const char* recipe_file_name = "recipe.toml";

bool names_a_recipe_directory(const std::string& name) {
  return !name.empty() && name[0] != '.' && !contains(name, "/");
}

bool stays_beside_recipe(const std::string& name) { return !name.starts_with('/') && is_within("x/" + name, "x"); }

/// The packages or programs in the list under `key`, or in the `names` of a table there. Looks at that key alone, so
/// that a fault elsewhere in the recipe is reported only to those who then use it.
Strings names_listed(const TomlValue& document, const std::string& key) {
  Strings names;
  const TomlValue* value = document.find(key);
  for (const TomlValue& entry : value && value->is_table() ? value->list_at("names") : document.list_at(key)) {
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

RecipeFiles with_local_patches(RecipeFiles own, const std::vector<LocalFix>& fixes, const Catalog::Read& read) {
  return [own = std::move(own), fixes, read](const std::string& name) {
    const auto fix = std::ranges::find(fixes, name, &LocalFix::patch_name);
    if (fix == fixes.end()) return own(name);
    if (std::optional<std::string> content = read(fix->patch)) return content;
    throw failure("there is no patch {}", fix->patch.string())
        .at(fix->place)
        .with_hint("a relative path starts at the configuration file's directory");
  };
}

}  // namespace

const TomlValue& Catalog::Text::document() {
  if (!parsed) parsed = std::make_shared<const TomlValue>(TomlValue::parse(content, directory / recipe_file_name));
  return *parsed;
}

std::optional<Catalog::Text> Catalog::text_of(const std::string& name) const {
  if (!names_a_recipe_directory(name)) return std::nullopt;
  for (const fs::path& repository : repositories_) {
    if (auto text = read_(repository / name / recipe_file_name)) return Text{std::move(*text), repository / name};
  }
  return std::nullopt;
}

RecipeFiles Catalog::files_in(const fs::path& directory) const {
  return [read = read_, directory](const std::string& name) {
    return stays_beside_recipe(name) ? read(directory / name) : std::nullopt;
  };
}

const std::vector<Release>& Catalog::releases(const std::string& bundle) const {
  const std::scoped_lock lock(releases_mutex_);
  if (const auto known = releases_.find(bundle); known != releases_.end()) return known->second;
  std::vector<Release> found;
  for (const fs::path& repository : repositories_) {
    const fs::path directory = repository / bundle;
    for (const fs::path& file : names_a_recipe_directory(bundle) ? list_(directory / "releases") : Paths{}) {
      if (file.extension() != ".toml" || file.filename().string().starts_with('.')) continue;
      TomlValue table = TomlValue::parse(read_(file).value_or(""), file);
      table.check_format();
      table.allow_only({"format", "untested", "pins", "repositories", "archives", "components"});
      found.push_back({bundle, file.stem(), directory, std::move(table)});
    }
  }
  return releases_[bundle] = std::move(found);
}

/// A repository may add or replace a release without a copy of the bundle's recipe, but a copy hides the releases of
/// later repositories. Components keep the versions that those list.
std::vector<const Release*> Catalog::releases_for(const std::string& name, Text& text) const {
  const auto rank = [&](const fs::path& directory) {
    return std::ranges::find_if(repositories_, [&](const fs::path& it) { return it / name == directory; });
  };
  std::vector<const Release*> found;
  std::set<std::string> versions;
  for (const Release& release : releases(name)) {
    if (rank(release.directory) > rank(text.directory)) break;
    if (versions.insert(release.version).second) found.push_back(&release);
  }
  if (const TomlValue* bundle = text.document().find("released_with"); bundle && bundle->string() != name) {
    for (const Release& release : releases(bundle->string())) found.push_back(&release);
  }
  return found;
}

Recipe Catalog::load(const std::string& name, Text& text, const LocalChanges& changes) const {
  const TomlValue& document = text.document();
  Recipe recipe = read_recipe(name, document, releases_for(name, text), files_in(text.directory), changes.versions);
  const auto is_package = [&](const std::string& other) { return text_of(other) || !providers(other).empty(); };
  check_placeholders(document, recipe, is_package);
  for (const LocalFix& fix : changes.fixes) {
    if (const auto error = unknown_variant_in(fix.when.root, recipe)) throw error->at(fix.when.place);
    if (fix.argument) check_placeholders(*fix.argument, recipe, is_package);
  }
  recipe.local_fixes = changes.fixes;
  if (!changes.fixes.empty()) recipe.files = with_local_patches(std::move(recipe.files), changes.fixes, read_);
  return recipe;
}

Recipe Catalog::changed(const std::string& name, const LocalChanges& changes) const {
  std::optional<Text> text = text_of(name);
  if (text) return load(name, *text, changes);
  const Strings real = providers(name);
  if (real.empty()) throw unknown(name).at(changes.place());
  throw failure("{} is a virtual package, and has no recipe to change", name)
      .at(changes.place())
      .with_hint("name one that provides it: " + join(real, ", "));
}

std::string Catalog::own_name(const std::string& name) const {
  if (text_of(name)) return name;
  const Strings claimants = recipes_listing("spack", name);
  return claimants.empty() ? name : claimants.front();
}

/// The search for providers may have parsed it already. Waiting for a search that runs would cost more than parsing.
std::optional<Catalog::Text> Catalog::parsed_text_of(const std::string& name) const {
  const std::unique_lock lock(index_mutex_, std::try_to_lock);
  return lock && offers_ && offers_->contains(name) ? std::optional(offers_->at(name)) : std::nullopt;
}

const Recipe* Catalog::find(const std::string& name) const {
  std::unique_lock lock(recipes_mutex_);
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
  const std::scoped_lock lock(index_mutex_);
  if (names_) return *names_;
  std::set<std::string> found;
  for (const fs::path& repository : repositories_) {
    for (const fs::path& directory : list_(repository)) {
      std::error_code unreadable;
      if (repository.empty() || fs::exists(directory / recipe_file_name, unreadable))
        found.insert(directory.filename());
    }
  }
  std::erase_if(found, [](const std::string& name) { return !names_a_recipe_directory(name); });
  return names_.emplace(found.begin(), found.end());
}

Strings Catalog::recipes_listing(const std::string& key, const std::string& item) const {
  const std::scoped_lock lock(index_mutex_);
  if (!offers_) {
    offers_.emplace();
    for (const std::string& name : names()) {
      try {
        Text text = text_of(name).value_or(Text{});
        const auto has = [&](const char* word) { return contains(text.content, word); };
        if (has("provides") || has("programs") || has("names")) offers_->emplace(name, std::move(text));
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
