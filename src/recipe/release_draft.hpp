#pragma once

#include <functional>
#include <string>
#include <vector>

#include "recipe/catalog.hpp"
#include "recipe/repo_manifest.hpp"

namespace cairn {

/// Stands in a draft for the checksum of an archive that could not be fetched, so that the file still loads.
inline const std::string unknown_sha256(64, '0');

/// A component of the earlier release, and where the new one has it.
struct ComponentChange {
  std::string name;
  std::string from;  ///< Its repository before.
  std::string to;    ///< Its repository now; empty if that is not known.
  std::string url;   ///< Of the new archive, if the component's recipe lists its own versions and lacks the new one.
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

/// `checksums` gives the `sha256` and the `tree` of the archive at a URL.
ReleaseDraft draft_release(const Catalog& catalog, const Recipe& bundle, const Version& version,
                           const std::vector<ManifestProject>& projects,
                           const std::function<StringMap(const std::string& url)>& checksums);

}  // namespace cairn
