#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "recipe/recipe.hpp"

namespace cairn {

/// A file `BUNDLE/releases/VERSION.toml`: one version of a bundle, and the versions and sources of its components.
struct Release {
  std::string bundle;
  std::string version;
  fs::path directory;  ///< The bundle's, in the repository that has the file.
  TomlValue table;
};

/// The value of a key `version`, or a version that stands alone.
Version read_version(const std::string& text, const Place& place);

/// Makes the release a version of its bundle, and pins the bundle's dependencies.
void add_bundle_release(Recipe& bundle, const Release& release);

/// The versions that a release lists for one component. The bundle is pinned to the first.
std::vector<VersionRule> component_versions(const Release& release, const std::string& component);

}  // namespace cairn
