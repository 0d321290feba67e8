#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "build/phase.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

fs::path log_path(const Node& node, const Site& site);

struct Progress {
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

/// Reads the `[ 45%]` of CMake's makefiles and the `[9/20]` of Ninja.
std::optional<Progress> progress_in(std::string_view line);

/// Keeps, of a command's output of any length, the few lines that explain its failure.
class Excerpt {
 public:
  void add(std::string_view line);
  /// The first errors with the lines around them, or else the last lines.
  Strings lines() const;
  /// A cure, for failures that have a known one.
  const std::string& advice() const { return advice_; }

 private:
  std::deque<std::string> recent_;
  Strings errors_;
  int trailing_ = 0;
  std::string advice_;
};

/// A package's log file. An attempt that resumes a build adds to it.
class BuildLog {
 public:
  using LineListener = std::function<void(std::string_view)>;

  BuildLog(fs::path path, LineListener listener);

  /// Starts a new excerpt.
  void begin_command(Phase phase, const Strings& argv);
  void add_output(std::string_view bytes);
  void end_command();
  void note(const std::string& text);

  const fs::path& path() const { return path_; }
  const Excerpt& excerpt() const { return excerpt_; }

 private:
  fs::path path_;
  Descriptor file_;
  LineListener listener_;
  std::string partial_line_;
  Excerpt excerpt_;
};

}  // namespace cairn
