#pragma once

#include "site/site.hpp"
#include "support/workspace.hpp"

namespace cairn {

/// A host without configuration, whose PATH holds only what a test puts into bin/.
struct SampleHost : Workspace {
  SampleHost() {
    environment["PATH"] = path("bin");
    remove_tree(path("home/.config"));
  }

  fs::path program(const fs::path& file, const std::string& output) const {
    return write(file, "#!/bin/sh\necho " + shell_quote(output) + "\n", 0755);
  }

  Site site_with(const std::string& file, const std::string& text) const {
    return load_site({.configs = {write(file, text)}}, environment);
  }

  /// With paths relative to the workspace.
  std::string error_of(const std::function<void()>& action) const {
    return replace_all(error_from(action), path().string() + "/", "");
  }

  std::string error_in(const std::string& file, const std::string& text) const {
    return error_of([&] { site_with(file, text); });
  }
};

inline std::string compiler_names(const Site& site) {
  Strings names;
  for (const Compiler& compiler : site.compilers) names.push_back(compiler.str());
  return join(names, " ");
}

}  // namespace cairn
