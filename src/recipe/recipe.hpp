#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/toml_reader.hpp"
#include "recipe/instructions.hpp"
#include "spec/spec.hpp"

namespace cairn {

enum class DependencyKind {
  link,   ///< Needed to build and to run.
  build,  ///< Needed to build only.
  run,    ///< Needed to run only, so the build does not see it.
};

inline Strings enum_names(DependencyKind) { return {"link", "build", "run"}; }

// Every `when` below is a spec without a name. One that was not written is empty, and always holds.

struct DependencyRule {
  using Kind = DependencyKind;

  Spec spec;
  Spec when;
  Kind kind = Kind::link;
  Strings forward;        ///< Variants whose values the dependency takes over.
  bool optional = false;  ///< Left out while it is untested.
  std::string reason;
  Place place;
};

/// The package cannot be built where both `spec` and `when` hold.
struct ConflictRule {
  Spec spec;
  Spec when;
  std::string reason;
  Place place;
};

struct ProvidesRule {
  Spec spec;  ///< The virtual package, perhaps with versions.
  Spec when;
  Place place;
};

/// A resource that a release gives to one version.
struct ResourceRule {
  Resource resource;
  Spec when;
};

struct VersionRule {
  Version version;
  std::vector<Source> sources;
  std::vector<ResourceRule> resources;
  std::vector<Spec> untested;  ///< Each is a case that has never been built to the end; an empty spec covers all.
  std::string release;         ///< `BUNDLE@VERSION`, if a release file gives it.
  Place place;

  /// "+cuda or fabrics=ofi"; empty if the version is tested throughout, or not at all.
  std::string untested_when() const;
  bool is_wholly_untested() const { return !untested.empty() && untested_when().empty(); }
};

/// One thing that a variant can turn on.
struct FeatureRule {
  std::string value;  ///< "true" in a Boolean variant.
  std::string description;
  std::optional<Spec> available;  ///< Elsewhere it defaults to off, and asking for it is a conflict.
  std::string reason;
  Strings on;
  Strings off;
  std::vector<Proof> proofs;
  Place place;
};

struct VariantRule {
  enum class Kind { boolean, single, multi };

  std::string name;  ///< Spelled as the keys of `Variants` are.
  Kind kind = Kind::boolean;
  Values defaults;  ///< "true" or "false" if Boolean. May be empty if multi.
  std::string description;
  Spec when;                          ///< It exists only here.
  std::vector<FeatureRule> features;  ///< Just one if Boolean; else one for each value, in the recipe's order.
  bool sticky = false;                ///< The solver never departs from the default on its own.
  Place place;

  /// What it can be set to.
  Strings values() const;
  /// `+rocm` or `fabrics=ucx`
  std::string label(const FeatureRule& feature) const;
};

/// Instructions that count under a condition.
struct CaseRule {
  Spec when;
  TomlValue table;  ///< Checked on loading, and merged by `resolve`.
};

/// The content of a file beside a recipe, if there is one.
using RecipeFiles = std::function<std::optional<std::string>(const std::string& name)>;

/// A recipe as written, with its conditions undecided.
struct Recipe {
  std::string name;
  Place place;  ///< The file.
  std::string homepage;
  std::string released_with;  ///< The bundle whose release files list its versions.
  bool external_only = false;
  std::optional<Spec> prefer_compiler;  ///< `root.compiler` is set.
  std::vector<VersionRule> versions;    ///< Newest first, and never empty.
  std::vector<VariantRule> variants;
  std::vector<DependencyRule> dependencies;
  std::vector<ConflictRule> conflicts;
  std::vector<ConflictRule> requirements;  ///< It cannot be built where `when` holds and `spec` does not.
  std::vector<ProvidesRule> provides;
  Instructions common;  ///< What stands outside versions, variants and cases, such as `summary` and `[external]`.
  std::vector<CaseRule> cases;
  RecipeFiles files;

  /// A version that it already has is an error.
  void add_version(VersionRule rule);
  const VersionRule* find_version(const Version& version) const;
  /// The content of a file beside it. `named_at` is blamed if there is none.
  std::string file(const std::string& file_name, const Place& named_at) const;
  const VariantRule* find_variant(const std::string& variant) const;
};

}  // namespace cairn
