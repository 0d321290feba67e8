#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"
#include "step/control.hpp"

namespace cairn {

/// A command line of a compiler driver, the program first.
struct CompilerCall {
  Strings words;

  bool has(const std::string& glob) const;
  bool is_clang() const;
  bool is_hip() const;
  /// Nothing for a call that only asks a question or preprocesses.
  std::optional<JobKind> kind() const;
  /// What `-o` names; empty without it.
  fs::path output() const;

  CompilerCall with(const Strings& more) const;
  /// Drops each word that matches one of `flags`, and each of `options` together with the word after it.
  CompilerCall without(const Strings& flags, const Strings& options = {}) const;

  /// Spells sources and include directories by the other name that `aliases` gives their directory. Compiled through
  /// relative names, the same source gives the same object, and the same cache key, under any root and hash.
  CompilerCall with_aliases(const std::map<fs::path, fs::path>& aliases) const;
};

}  // namespace cairn
