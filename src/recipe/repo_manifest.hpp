#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cairn {

/// A repository in a manifest of the `repo` tool, in which AMD lists what makes up a ROCm release.
struct ManifestProject {
  std::string name;
  std::string path;  ///< Where it is checked out.
  std::string url;
  std::string revision;  ///< Without `refs/tags/`.
};

/// Reads a `default.xml`. `origin` names it in errors.
std::vector<ManifestProject> parse_repo_manifest(std::string_view text, const std::string& origin);

}  // namespace cairn
