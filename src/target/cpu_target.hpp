#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "spec/version.hpp"

namespace cairn {

/// A microarchitecture, under the name that Spack gives it. data/cpu-targets.tsv lists them.
struct CpuTarget {
  std::string name;
  std::string family;  ///< x86_64, aarch64 or ppc64le, each of which is a target itself.
  Strings ancestors;   ///< The targets whose code runs on this one, best first, ending with the family.
  std::string vendor;  ///< As /proc/cpuinfo spells it; empty for a level such as x86_64_v3.
  Strings marks;       ///< What /proc/cpuinfo shows of it, beyond what it shows of its ancestors.
  Strings aliases;

  bool runs_code_for(std::string_view other) const;
  /// `range` is written as after `target=`: `zen3`, `x86_64:`, `:zen3`, `zen:zen3`, or several with commas.
  /// A single name matches only itself. An unknown name is an error.
  bool is_within(std::string_view range) const;

  /// What selects this target with a kind of compiler; nothing if that compiler is too old for it.
  std::optional<std::string> flags_for(std::string_view compiler, const Version& version) const;
  /// This target, or else its best ancestor that the compiler can do. Every compiler can do the family.
  const CpuTarget& best_for(std::string_view compiler, const Version& version) const;
};

/// Ancestors come before their descendants.
const std::vector<CpuTarget>& cpu_targets();
/// Null if cairn does not build for it.
const CpuTarget* find_cpu_target(std::string_view name);
/// Takes any letter case, and compilers' names such as `znver3`. An unknown name is an error with a suggestion.
const CpuTarget& cpu_target_named(std::string_view name);

/// The best target for the first processor in the text of /proc/cpuinfo. `machine` is what `uname -m` prints.
const CpuTarget& detect_cpu_target(std::string_view machine, std::string_view cpuinfo);

}  // namespace cairn
