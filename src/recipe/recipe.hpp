#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/files.hpp"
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
  bool of_external = false;  ///< For an external copy in place of a built one, if the site has the dependency too.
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
  Strings ran_on;              ///< The GPUs on which its kernels have given right results, such as `virtual gfx90a`.
  std::string release;         ///< `BUNDLE@VERSION`, if a release file gives it.
  Place place;
  bool is_local = false;  ///< The site's configuration gives it.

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

/// A site's patch or build argument: one of the two is set.
struct LocalFix {
  fs::path patch;
  std::optional<TomlValue> argument;
  Spec when;
  Place place;

  /// Its name among the recipe's files. The directory stays out of it, and so out of the hash.
  std::string patch_name() const { return "local/" + patch.filename().string(); }
  /// `patch fix.patch` or `argument --enable-x`
  std::string str() const;
};

/// What a site's configuration adds to a recipe.
struct LocalChanges {
  std::vector<LocalFix> fixes;
  std::vector<VersionRule> versions;  ///< Of two with one number, the first counts.

  bool empty() const { return fixes.empty() && versions.empty(); }
  const Place& place() const { return fixes.empty() ? versions.front().place : fixes.front().place; }
};

/// How Spack speaks of the package. A setting is a word such as `+rocm`, `~cuda` or `schedulers=slurm`.
struct SpackTerms {
  Strings names;  ///< Where they differ from ours. Exports use the first.
  Strings holds;  ///< Globs over the settings that are true of every build here, or that make no difference to one.
  std::map<std::string, Variants> means;  ///< Settings that have another spelling here.
  Strings shares;                         ///< Variants that are the same on both sides.
  bool exported = true;                   ///< False if Spack has no use for it.
  std::string version_of;                 ///< Spack numbers it as this package of the same stack.
  StringMap compilers;                    ///< By language: its programs in a stack, for Spack to compile with.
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
  std::vector<LocalFix> local_fixes;
  SpackTerms spack;
  std::string easybuild_name;  ///< Where it differs from ours.

  /// A version that it already has is an error.
  void add_version(VersionRule rule);
  const VersionRule* find_version(const Version& version) const;
  /// The content of a file beside it. `named_at` is blamed if there is none.
  std::string file(const std::string& file_name, const Place& named_at) const;
  const VariantRule* find_variant(const std::string& variant) const;
};

}  // namespace cairn
