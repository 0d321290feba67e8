#pragma once

#include <map>
#include <string>

#include "base/process.hpp"
#include "build/merge.hpp"

namespace cairn {

/// What loading a stack does to the environment.
struct Settings {
  StringMap set;
  std::map<std::string, Strings> prepend;  ///< The first entry of each ends up first.

  /// Makes these the settings of loading `later` afterwards.
  void add(const Settings& later);
  Environment applied_to(Environment environment) const;
  /// Commands for a POSIX shell. They extend whatever the search paths hold when they run.
  std::string shell_text() const;
};

/// The search paths that `layout` has directories for, and the `[module]` rules of each member.
Settings settings_of(const Merge& merge, const TreeLayout& layout);

/// man reads its default directories only where MANPATH is unset or has an empty entry.
constexpr std::string_view manual_path = "MANPATH";

}  // namespace cairn
