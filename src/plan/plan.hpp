#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "recipe/instructions.hpp"
#include "recipe/recipe.hpp"
#include "site/compiler.hpp"
#include "spec/spec.hpp"
#include "target/gpu_target.hpp"

namespace cairn {

struct Edge {
  using Kind = DependencyKind;

  std::string name;
  Kind kind = Kind::link;
  std::string virtual_name;  ///< `mpi`, if that is what the recipe asked for.
};

enum class Action { build, installed, cache, external };
inline Strings enum_names(Action) { return {"build", "installed", "cache", "external"}; }

/// One package, with every choice made.
struct Node {
  std::string name;
  Version version;
  std::string hash;  ///< 20 characters of lower-case base 32.
  Variants variants;
  std::set<std::string> list_variants;  ///< The variants that may hold several values at once.
  Compiler compiler;
  std::string target;
  std::map<std::string, std::string> flags;  ///< The spec's `cflags` and kin, after the compiler's own.
  std::string target_flags;                  ///< What selects `target` with this compiler.
  GpuTargets gpu_targets;                    ///< Empty unless the package has device code.
  GpuTargets test_targets;
  std::vector<Edge> edges;
  Instructions instructions;
  bool untested = false;
  Action action = Action::build;
  fs::path external_prefix;

  /// `zlib@1.2.13`
  std::string label() const;
  /// `HASH-zlib-1.2.13`, the name of its prefix and of its stage. The hash leads because some ROCm libraries
  /// change their behaviour when their prefix's name starts with their own.
  std::string directory_name() const;
};

using Nodes = std::vector<const Node*>;

constexpr int newest_plan_format = 2;

/// A graph in which each name occurs once. It holds all that building needs, so workers read no recipes.
struct Plan {
  std::vector<Node> nodes;  ///< Dependencies come before their dependents.
  Strings roots;
  GpuTargets gpu_targets;  ///< What the stacks compile for by default.
  /// That of the lock file it came from. The hashes of format 1 leave out what `uncovered_placeholders` finds.
  int format = newest_plan_format;
  Strings notes;  ///< Things the user should know, such as a lowered CPU target.

  const Node* find(const std::string& name) const;
  const Node& at(const std::string& name) const;

  /// What `node` needs to run: all that link and run edges reach, without itself, in the plan's order.
  Nodes runtime_dependencies(const Node& node) const;
  /// Those, and then `node`.
  Nodes runtime_closure(const Node& node) const { return closure({node.name}, false); }
  /// Every dependency of `node`, through edges of any kind, in the plan's order.
  Nodes all_dependencies(const Node& node) const;
  /// What its build sees: its link and build dependencies, and what each of those needs to run.
  Nodes build_inputs(const Node& node) const;
  /// The packages of these names and all that they depend on, in the plan's order.
  Nodes closure(std::set<std::string> names, bool through_build_edges) const;
  /// The plan of `node` alone, with all its dependencies.
  Plan rooted_at(const Node& node) const;
};

/// The chain of dependencies that takes longest, given the seconds of some of the plan's packages.
std::pair<double, Strings> critical_path(const Plan& plan, const std::map<std::string, double>& seconds);

/// Where each package of a plan is or will be, by name.
using Prefixes = std::map<std::string, fs::path>;

/// Whether `node` of `plan` is what `spec` describes, `^` parts included.
bool satisfies(const Plan& plan, const Node& node, const Spec& spec);

}  // namespace cairn
