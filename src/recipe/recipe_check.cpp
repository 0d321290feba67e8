#include "recipe/recipe_check.hpp"

#include <algorithm>
#include <regex>

#include "recipe/condition.hpp"
#include "recipe/credentials.hpp"
#include "recipe/instruction_tables.hpp"
#include "recipe/placeholder_names.hpp"
#include "recipe/reach.hpp"
#include "recipe/release_draft.hpp"
#include "recipe/resolve.hpp"
#include "target/cpu_target.hpp"

namespace cairn {
namespace {

bool lists_version_in(const Recipe& recipe, const VersionSet& versions) {
  return std::ranges::any_of(recipe.versions, [&](const VersionRule& rule) { return versions.contains(rule.version); });
}

/// A site's own copy may have any version.
bool expects_externals(const Recipe& recipe) { return recipe.external_only || !recipe.common.external.expect.empty(); }

bool asks_for_feature(const Spec& when, const VariantRule& variant, const FeatureRule& feature) {
  const auto values = when.root.variants.find(variant.name);
  return values != when.root.variants.end() && values->second.contains(feature.value);
}

bool is_package(const Source& source) {
  return source.kind == Source::Kind::apt || source.kind == Source::Kind::deb || source.kind == Source::Kind::conda;
}

/// As GitHub, GitLab, Gitea and Bitbucket name what they pack on request. A release's assets are stored files.
bool is_generated_archive(const Source& source) {
  return source.kind == Source::Kind::url &&
         any_glob_matches({"http*://github.com/*/archive/*", "http*://codeload.github.com/*", "http*/-/archive/*",
                           "http*://api.github.com/*/tarball/*", "http*://codeberg.org/*/archive/*",
                           "http*://bitbucket.org/*/get/*"},
                          lower(source.location));
}

void check_alternatives(const std::vector<Source>& alternatives, const Place& place, std::vector<Error>& problems) {
  // Where only a distribution's repack was tested, nobody knows the tree of upstream's archive. The repack's address
  // then outlasts a regenerated one.
  const auto is_tested = [&](const Source& archive) {
    return std::ranges::none_of(alternatives, is_package) || std::ranges::any_of(alternatives, [&](const Source& it) {
             return is_package(it) && it.sha256 == archive.sha256;
           });
  };
  for (const Source& source : alternatives) {
    if (is_package(source) && source.address.empty()) {
      problems.push_back(
          failure("the package '{}' can be had only through its client", source.location)
              .at(place)
              .with_hint(source.kind == Source::Kind::conda
                             ? "add the file's 'url' in a public mirror of conda-forge"
                             : "add the file's 'url' in Debian's snapshot service, which names it by its SHA-1"));
    } else if (is_generated_archive(source) && source.tree.empty() && is_tested(source)) {
      problems.push_back(
          failure("a forge generates {}, and may do so with another checksum", redact_urls(source.location))
              .at(place)
              .with_hint("add its 'tree'; 'cairn recipe hash FILE' prints it"));
    }
  }
}

/// What would keep a user without a package client, or one who comes years later, from fetching a tested version.
std::vector<Error> check_addresses(const Recipe& recipe) {
  std::vector<Error> problems;
  const auto check_part = [&](const Instructions& part, const VersionSet& versions, const Place& place) {
    const auto is_tested = [&](const VersionRule& rule) {
      return versions.contains(rule.version) && !rule.is_wholly_untested();
    };
    if (std::ranges::none_of(recipe.versions, is_tested)) return;
    check_alternatives(part.sources, place, problems);
    for (const Resource& resource : part.resources) check_alternatives(resource.sources, place, problems);
  };
  check_part(recipe.common, {}, recipe.place);
  for (const VersionRule& rule : recipe.versions) {
    Instructions own{.sources = rule.sources};
    for (const ResourceRule& added : rule.resources) {
      // What only an untested variant needs may never have been fetched.
      if (std::ranges::count(rule.untested, added.when.str(), &Spec::str) == 0) own.resources.push_back(added.resource);
    }
    check_part(own, VersionSet::exactly(rule.version), rule.place);
  }
  for (const CaseRule& rule : recipe.cases) {
    Instructions added;
    merge_instructions(rule.table, added);
    check_part(added, rule.when.root.versions, rule.when.place);
  }
  return problems;
}

class RecipeCheck {
 public:
  RecipeCheck(const Catalog& catalog, const Recipe& recipe)
      : catalog_(catalog),
        recipe_(recipe),
        dependencies_(reachable_packages({recipe.name}, catalog)),
        every_case_(recipe.common) {
    for (const CaseRule& rule : recipe.cases) merge_instructions(rule.table, every_case_);
  }

  std::vector<Error> run() {
    for (const DependencyRule& rule : recipe_.dependencies) check_dependency(rule);
    for (const Spec* condition : conditions_of(recipe_)) check_condition(*condition);
    for (const VersionRule& rule : recipe_.versions) check_sources(rule);
    for (const Error& problem : check_addresses(recipe_)) add(problem, recipe_.place);
    for (const VariantRule& variant : recipe_.variants) {
      for (const FeatureRule& feature : variant.features) check_feature(variant, feature);
    }
    for (const Release& release : catalog_.releases(recipe_.name)) check_release(release);
    check_patterns(every_case_.proofs, recipe_.place);
    check_pattern(recipe_.common.external.version_pattern, recipe_.place);
    return std::move(problems_);
  }

 private:
  /// A release's pin repeats its rule's condition.
  void add(const Error& problem, const Place& place) {
    const Error placed = problem.at(place);
    if (std::ranges::count(problems_, placed.str(), &Error::str) == 0) problems_.push_back(placed);
  }

  /// Why no build or external of another package can be what `spec` says.
  std::optional<Error> mismatch_with_other(const PackageSpec& spec) const {
    if (!std::ranges::binary_search(catalog_.names(), spec.name) && catalog_.providers(spec.name).empty()) {
      return failure("there is no package '{}'", spec.name).with_hint(suggestion(spec.name, catalog_.names()));
    }
    const Recipe* other = find_if_valid(catalog_, spec.name);
    if (!other) return std::nullopt;
    if (!lists_version_in(*other, spec.versions) && !expects_externals(*other)) {
      return failure("{} has no version in @{}", spec.name, spec.versions.str());
    }
    return unknown_variant_in(spec, *other);
  }

  void check_dependency(const DependencyRule& rule) {
    PackageSpec wanted = rule.spec.root;
    for (const std::string& name : rule.forward) wanted.variants.emplace(name, Values{});
    if (const auto problem = mismatch_with_other(wanted)) add(*problem, rule.place);
    for (const PackageSpec& deeper : rule.spec.dependencies) {
      if (const auto problem = mismatch_with_other(deeper)) add(*problem, rule.place);
    }
  }

  std::optional<Error> mismatch_with_own(const PackageSpec& spec) const {
    if (!lists_version_in(recipe_, spec.versions)) {
      if (expects_externals(recipe_) && !guards_a_build(spec)) return std::nullopt;
      return failure("{} has no version in @{}", recipe_.name, spec.versions.str());
    }
    for (const auto& [name, values] : spec.variants) {
      const VariantRule& variant = *recipe_.find_variant(name);
      if (variant.kind != VariantRule::Kind::multi && values.size() > 1) {
        return failure("the variant '{}' takes one value at a time", name);
      }
      const bool exists = std::ranges::any_of(recipe_.versions, [&](const VersionRule& rule) {
        return spec.versions.contains(rule.version) && variant.when.root.versions.contains(rule.version);
      });
      if (!exists) return failure("the variant '{}' exists only with {}", name, variant.when.str());
    }
    return std::nullopt;
  }

  /// Whether a condition guards something that only a build has, and an external does not.
  bool guards_a_build(const PackageSpec& condition) const {
    const auto guards = [&](const auto& rule) { return &rule.when.root == &condition; };
    return std::ranges::any_of(recipe_.dependencies, guards) ||
           std::ranges::any_of(recipe_.cases,
                               [&](const CaseRule& rule) { return guards(rule) && rule.table.find("build"); });
  }

  void check_condition(const Spec& condition) {
    const auto never = [&](const Error& why) {
      add(why.during(fmt::format("the condition '{}' can never hold", condition.str())), condition.place);
    };
    if (const auto why = mismatch_with_own(condition.root)) never(*why);
    for (const PackageSpec& other : condition.dependencies) {
      if (const auto why = mismatch_with_other(other)) {
        never(*why);
      } else if (!dependencies_.contains(other.name)) {
        never(failure("{} never depends on {}", recipe_.name, other.name));
      }
    }
    try {
      if (!condition.root.target.empty()) cpu_targets().front().is_within(condition.root.target);
    } catch (const Error& why) {
      never(why);
    }
  }

  void check_release(const Release& release) {
    for (const TomlValue& component : release.table.entries_at("components")) {
      if (const auto problem = mismatch_with_other({.name = component.key()})) add(*problem, component.place());
      const Recipe* other = find_if_valid(catalog_, component.key());
      if (!other || other->released_with == recipe_.name) continue;
      // A site's own recipe may well list its versions itself.
      if (!is_within(other->place.file, release.directory.parent_path())) continue;
      add(failure("{} ignores this entry", other->name)
              .with_hint(fmt::format("add released_with = \"{}\" to {}", recipe_.name, other->place.file)),
          component.place());
    }
    for (const TomlValue& archive : release.table.entries_at("archives")) {
      if (std::ranges::count(read_sources(archive), unknown_sha256, &Source::sha256) == 0) continue;
      add(failure("the archive '{}' has no checksum yet", archive.key())
              .with_hint("'cairn recipe hash FILE' prints it"),
          archive.place());
    }
  }

  void check_sources(const VersionRule& rule) {
    if (recipe_.external_only || !rule.sources.empty()) return;
    const auto needs_none = [&](const Spec& assumed) {
      const Instructions built = resolve_assuming(recipe_, rule.version, assumed);
      return !built.sources.empty() || !built.resources.empty() || built.build.system == BuildSystem::bundle ||
             built.build.system == BuildSystem::merge ||
             (built.build.system == BuildSystem::copy && !built.files.empty());
    };
    if (needs_none({}) || std::ranges::any_of(recipe_.cases, needs_none, &CaseRule::when)) return;
    add(failure("version {} has no source", rule.version.str()), rule.place);
  }

  /// A feature that only chooses dependencies, or one of several kinds of build, leaves no mark of its own to prove.
  bool needs_proof(const VariantRule& variant, const FeatureRule& feature) const {
    const BuildSystem system = recipe_.common.build.system;
    if (recipe_.external_only || system == BuildSystem::bundle || system == BuildSystem::merge) return false;
    if (!feature.on.empty()) return true;
    const bool forwarded = std::ranges::any_of(recipe_.dependencies, [&](const DependencyRule& rule) {
      return std::ranges::count(rule.forward, variant.name) > 0;
    });
    return !forwarded && variant.kind != VariantRule::Kind::single;
  }

  void check_feature(const VariantRule& variant, const FeatureRule& feature) {
    check_patterns(feature.proofs, feature.place);
    const std::string label = variant.label(feature);
    const bool proven = !feature.proofs.empty() || std::ranges::any_of(recipe_.cases, [&](const CaseRule& rule) {
      return asks_for_feature(rule.when, variant, feature) && !rule.table.list_at("proof").empty();
    });
    const bool waived = std::ranges::any_of(
        every_case_.waivers, [&](const Waiver& waiver) { return waiver.covers(Check::unproven, label); });
    if (proven || waived || !needs_proof(variant, feature)) return;
    add(failure("{} has no proof", label).with_hint("add a 'proof': a build can succeed without the feature"),
        feature.place);
  }

  void check_patterns(const std::vector<Proof>& proofs, const Place& place) {
    for (const Proof& proof : proofs) {
      check_pattern(proof.contains, place);
      check_pattern(proof.prints, place);
    }
  }

  void check_pattern(const std::string& written, const Place& place) {
    std::string pattern = written;
    for (const std::string& name : placeholders_in(written)) pattern = replace_all(pattern, "{" + name + "}", "x");
    try {
      const std::regex compiled(pattern);
    } catch (const std::regex_error&) {
      add(failure("'{}' is not a regular expression", written), place);
    }
  }

  const Catalog& catalog_;
  const Recipe& recipe_;
  std::set<std::string> dependencies_;
  Instructions every_case_;
  std::vector<Error> problems_;
};

}  // namespace

std::vector<Error> check_recipe(const Catalog& catalog, const std::string& name) {
  try {
    return RecipeCheck(catalog, catalog.at(name)).run();
  } catch (const Error& error) {
    return {error};
  }
}

}  // namespace cairn
