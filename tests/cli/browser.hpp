#pragma once

#include <stdexcept>
#include <string>

#include "support/workspace.hpp"

namespace cairn {

/// What Chromium makes of a page in the workspace, up to its first script. `address` is a file's name and a fragment.
inline std::string rendered_page(const Workspace& workspace, const std::string& address) {
  // Chromium's own sandbox needs privileges that containers and root lack. The page is ours, and no host resolves.
  const Result result =
      workspace.run({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                     "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
                     "--user-data-dir=" + workspace.path("profile").string(), "--dump-dom",
                     "file://" + workspace.path(address).string()});
  if (result.status != 0) throw std::runtime_error(result.err);
  return result.out.substr(0, result.out.find("<script"));
}

}  // namespace cairn
