#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "spec/version_set.hpp"

namespace cairn {

/// The values of one variant. A Boolean variant holds "true" or "false".
using Values = std::set<std::string>;
/// Keyed by name, in lower case and with `_` for `-`.
using Variants = std::map<std::string, Values>;

/// Spack 1.x calls a compiler by its package: `llvm` for clang, and `llvm-amdgpu` for rocmcc.
std::string compiler_named(const std::string& name);

struct CompilerSpec {
  std::string name;
  VersionSet versions;
};

/// What a spec asks of one package.
struct PackageSpec {
  std::string name;  ///< Empty in a condition such as `+rocm`.
  VersionSet versions;
  Variants variants;
  Variants propagated;  ///< `++x` and `x==a`: also for every dependency that has the variant.
  std::optional<CompilerSpec> compiler;
  std::string target;                        ///< `zen3`, or a range such as `x86_64:`.
  std::string amdgpu_target;                 ///< As written; `target/` gives it meaning.
  std::string test_target;                   ///< Likewise.
  std::map<std::string, std::string> flags;  ///< `cflags` and its kin.
  std::string hash;                          ///< What follows `/`.

  std::string str() const;
};

struct Spec {
  PackageSpec root;
  std::vector<PackageSpec> dependencies;  ///< Each `^NAME...`.
  Place place;

  std::string str() const;
};

/// A request: one or more specs.
std::vector<Spec> parse_specs(std::string_view text, const Place& place);
/// Exactly one spec, which may lack a name. Empty text gives the condition that always holds.
Spec parse_spec(std::string_view text, const Place& place);

}  // namespace cairn
