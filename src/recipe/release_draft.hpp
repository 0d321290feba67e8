#pragma once

#include <string>
#include <vector>

#include "recipe/catalog.hpp"
#include "recipe/repo_manifest.hpp"

namespace cairn {

/// A component of the earlier release, and where the new one has it.
struct ComponentChange {
  std::string name;
  std::string from;  ///< Its repository before.
  std::string to;    ///< Its repository now; empty if that is not known.
  std::string url;   ///< Of the new archive, if its recipe lacks the new version.
};

/// The start of a new release of a bundle.
struct ReleaseDraft {
  Version earlier;   ///< The release that it was compared with.
  std::string text;  ///< For `releases/VERSION.toml`.
  Strings added;     ///< Repositories that the earlier release did not have.
  std::vector<ComponentChange> removed;
  std::vector<ComponentChange> moved;
  std::vector<ComponentChange> kept;
};

ReleaseDraft draft_release(const Catalog& catalog, const Recipe& bundle, const Version& version,
                           const std::vector<ManifestProject>& projects);

}  // namespace cairn
