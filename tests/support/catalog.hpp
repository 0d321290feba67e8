#pragma once

#include "recipe/catalog.hpp"

namespace cairn {

/// From memory: `NAME` to a recipe's text, and `NAME/FILE` to a file beside it. Places read `NAME/recipe.toml`.
inline Catalog catalog_from(const StringMap& texts) {
  std::map<fs::path, std::string> files;
  for (const auto& [name, text] : texts) files[contains(name, "/") ? name : name + "/recipe.toml"] = text;
  const auto read = [files](const fs::path& it) {
    return files.contains(it) ? std::optional(files.at(it)) : std::nullopt;
  };
  const auto list = [files](const fs::path& directory) {
    Paths found;
    for (const auto& [path, text] : files) {
      if (directory.empty() || path.parent_path() == directory)
        found.push_back(directory.empty() ? *path.begin() : path);
    }
    return found;
  };
  return Catalog({""}, read, list);
}

}  // namespace cairn
