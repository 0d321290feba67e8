#pragma once

#include "build/phase.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"
#include "step/control.hpp"

namespace cairn {

/// Holds the stages of one user's builds for one root. A tree is configured for one prefix, so roots share none.
fs::path stages_directory(const Site& site);

/// The directory in which one package is built. It outlives a failed or interrupted build, and records how far that
/// got.
class Stage {
 public:
  explicit Stage(fs::path directory) : directory_(std::move(directory)) {}
  /// Creates the directory that holds it, closed to other users.
  static Stage of(const Node& node, const Site& site);

  const fs::path& directory() const { return directory_; }
  fs::path source() const { return control().source(); }
  fs::path build() const { return control().build(); }
  fs::path resources() const { return control().resources(); }
  fs::path recipe_files() const { return directory_ / "recipe"; }
  fs::path home() const { return directory_ / "home"; }
  fs::path temporary() const { return directory_ / "tmp"; }
  fs::path configure_output() const { return control().directory() / "configure.out"; }
  /// A script that opens a shell in the build's environment.
  fs::path shell_script() const { return directory_ / "enter"; }
  Control control() const { return {directory_}; }

  void mark(Phase phase) const { write_file(marker(phase), ""); }
  bool has_passed(Phase phase) const { return fs::exists(marker(phase)); }

  /// Keeps the stage under another name, which it returns, since somebody's edits may be in it.
  fs::path set_aside() const;

  /// Deletes what compilers were writing when the last attempt ended.
  void discard_unfinished_outputs() const;

 private:
  fs::path marker(Phase phase) const { return control().directory() / (name_of(phase) + ".done"); }

  fs::path directory_;
};

}  // namespace cairn
