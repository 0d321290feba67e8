#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "recipe/release.hpp"

namespace cairn {

/// The recipes, by name. Each is read on first use, so a faulty one stops only the requests that reach it.
/// Pointers to recipes stay valid. Threads may share a catalog.
class Catalog {
 public:
  using Read = std::function<std::optional<std::string>(const fs::path&)>;
  using List = std::function<Paths(const fs::path&)>;

  /// Directories that hold `NAME/recipe.toml`, in order of precedence.
  explicit Catalog(Paths repositories, Read read = read_file_if_present, List list = list_directory)
      : repositories_(std::move(repositories)), read_(std::move(read)), list_(std::move(list)) {}

  /// Null if there is none.
  const Recipe* find(const std::string& name) const;
  /// An unknown name is an error, with a suggestion.
  const Recipe& at(const std::string& name) const;

  /// The recipe as a site has changed it. An unknown name is an error.
  Recipe changed(const std::string& name, const LocalChanges& changes) const;
  /// The package that Spack calls `name`. That is `name` itself, unless only another recipe claims it.
  std::string own_name(const std::string& name) const;

  /// For a name that is neither a recipe, a virtual package nor an external.
  Error unknown(const std::string& name) const;

  /// Sorted. Parses nothing.
  const Strings& names() const;
  /// The packages that can provide a virtual one, sorted; empty if `name` is not virtual.
  Strings providers(const std::string& name) const;
  /// The first by name that lists `program` under `programs`, or null.
  const Recipe* supplier(const std::string& program) const;

  /// Every release file of a bundle, in all repositories, in their order.
  const std::vector<Release>& releases(const std::string& bundle) const;

 private:
  struct Text {
    std::string content;
    fs::path directory;
    std::shared_ptr<const TomlValue> parsed;

    const TomlValue& document();
  };

  std::optional<Text> text_of(const std::string& name) const;
  std::optional<Text> parsed_text_of(const std::string& name) const;
  RecipeFiles files_in(const fs::path& directory) const;
  std::vector<const Release*> releases_for(const std::string& name, Text& text) const;
  Recipe load(const std::string& name, Text& text, const LocalChanges& changes = {}) const;
  Strings recipes_listing(const std::string& key, const std::string& item) const;

  Paths repositories_;
  Read read_;
  List list_;

  mutable std::mutex recipes_mutex_;
  mutable std::map<std::string, std::optional<Recipe>> recipes_;

  mutable std::mutex releases_mutex_;
  mutable std::map<std::string, std::vector<Release>> releases_;

  mutable std::recursive_mutex index_mutex_;
  mutable std::optional<Strings> names_;
  mutable std::optional<std::map<std::string, Text>> offers_;  ///< Texts that may list names for `recipes_listing`.
};

}  // namespace cairn
