#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace cairn {

/// The checkout, for its recipes, data and golden files.
fs::path source_directory();
/// The cairn that was built with these tests.
fs::path cairn_program();

/// A tool that a test may skip without.
bool host_has(const std::string& program);

/// The whole text of the Error that `action` throws, or "no error".
std::string error_from(const std::function<void()>& action);

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

/// A directory of its own for one test, in which cairn runs as a user would run it.
class Workspace {
 public:
  Workspace();

  fs::path path(const fs::path& relative = {}) const;
  /// Returns the absolute path.
  fs::path write(const fs::path& relative, const std::string& text, unsigned mode = 0644) const;

  /// Runs any program here, with `environment`.
  Result run(const Strings& argv) const;
  /// Runs cairn with root/ as its root, stage/ as its stage and repo/ ahead of the built-in recipes.
  Result cairn(const Strings& arguments) const;

  /// Packs `files` (name to text; a leading `#!` makes one executable) and writes repo/NAME/recipe.toml: a summary,
  /// then `body`, then one version with that archive as its source.
  void package(const std::string& name, const std::string& body, const std::map<std::string, std::string>& files,
               const std::string& version = "1.0") const;

  Environment environment;

 private:
  TemporaryDirectory directory_;
};

}  // namespace cairn
