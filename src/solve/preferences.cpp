#include <algorithm>
#include <tuple>

#include "site/policy.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

/// What a package hands down to its dependencies.
struct Inherited {
  const Compiler* compiler = nullptr;
  const CpuTarget* target = nullptr;
  bool compiler_is_asked = false;  ///< By the request or the site, so that an installed package must have it too.
  bool target_is_asked = false;
  int depth = 0;
};

/// The best target whose code runs on both. Of two families, which no plan mixes, the first is kept.
const CpuTarget* common_target(const CpuTarget& first, const CpuTarget& second) {
  if (second.runs_code_for(first.name)) return &first;
  if (first.runs_code_for(second.name)) return &second;
  const auto shared =
      std::ranges::find_if(first.ancestors, [&](const std::string& name) { return second.runs_code_for(name); });
  return shared == first.ancestors.end() ? &first : &cpu_target_named(*shared);
}

class Chooser {
 public:
  Chooser(const Problem& problem, Search& search)
      : problem_(problem), search_(search), defaults_(defaults_of(problem.question.site)) {}

  WantedTargets run() {
    std::vector<const Candidate*> open(problem_.candidates.begin(), problem_.candidates.end());
    while (!open.empty()) {
      // Whether a package is needed can hang on choices further down, through `when = "^..."`, so it may have to wait.
      const auto settled = [&](const Candidate* package) { return choose_if_needed(*package); };
      if (std::erase_if(open, settled) > 0) continue;
      std::erase_if(open, [&](const Candidate* package) { return search_.prefer(-package->present); });
    }
    // An edge whose condition speaks of its own end could otherwise hold itself up.
    for (const Candidate* package : problem_.candidates) {
      for (const Link& link : package->links) search_.prefer(-link.active);
    }
    return wanted_;
  }

 private:
  bool choose_if_needed(const Candidate& package) {
    if (!search_.is_certain(package.present)) return false;
    Inherited inherited = heritage_of(package);
    if (package.is_virtual()) choose_provider(package);
    if (package.recipe) choose_all(package, inherited);

    inherited.depth += package.recipe ? 1 : 0;
    for (const Link& link : package.links) {
      if (!search_.holds(link.active)) continue;
      const auto [entry, is_first] = inherited_.try_emplace(link.to, inherited);
      if (is_first) continue;
      const Inherited earlier = entry->second;
      if (inherited.depth < earlier.depth) entry->second = inherited;
      entry->second.target = common_target(*earlier.target, *inherited.target);
      entry->second.target_is_asked = earlier.target_is_asked || inherited.target_is_asked;
    }
    return true;
  }

  Inherited heritage_of(const Candidate& package) const {
    const auto found = inherited_.find(&package);
    Inherited inherited = found != inherited_.end() ? found->second
                                                    : Inherited{defaults_.compilers.front(), defaults_.target,
                                                                defaults_.compiler_preference != nullptr,
                                                                defaults_.target_preference != nullptr};
    if (const PackageSpec* asked = package.requested(&PackageSpec::target)) {
      if (!inherited.target->is_within(asked->target)) inherited.target = targets_named_in(asked->target).at(0);
      inherited.target_is_asked = true;
    }
    if (const PackageSpec* asked = package.requested(&PackageSpec::compiler)) {
      const auto fits = [&](const Compiler* compiler) { return is_described_by(*compiler, *asked->compiler); };
      const auto best = std::ranges::find_if(defaults_.compilers, fits);
      if (!fits(inherited.compiler) && best != defaults_.compilers.end()) inherited.compiler = *best;
      inherited.compiler_is_asked = true;
    }
    return inherited;
  }

  void choose_all(const Candidate& package, Inherited& inherited) {
    const bool is_external = choose_external(package, *inherited.compiler);
    for (const Literal wish : package.site_preferences) search_.prefer(wish);
    if (!is_external) choose_installed(package, inherited);

    const Compiler* compiler = choose_compiler(package, inherited);
    const CpuTarget* target = choose_target(package, *inherited.target);
    if (package.requested(&PackageSpec::compiler) || (package.is_root && !package.recipe->prefer_compiler)) {
      inherited.compiler = compiler;
    }
    if (target->family != inherited.target->family) inherited.target = target;
    const auto holds = [&](Literal literal) { return search_.holds(literal); };
    const bool is_as_it_was = std::ranges::any_of(package.installed, holds, &Alternative<InstalledPackage>::taken);
    const bool site_has_a_say = std::ranges::any_of(preferences_for(problem_.question.site, package.name),
                                                    [](const Spec* wish) { return !wish->root.target.empty(); });
    if (!is_as_it_was && !site_has_a_say) wanted_[&package] = inherited.target;

    avoid_untested_versions(package);
    for (const VariantChoice& choice : package.variants) {
      for (const Literal keeps_default : choice.keeps_defaults) search_.prefer(keeps_default);
    }
    search_.prefer(-package.untested);
    choose_version(package);
    for (const Link& link : package.links) {
      if (link.left_out != never) search_.prefer_first({link.tested, -link.active});
    }
    for (const VariantChoice& choice : package.variants) settle_variant(choice);
  }

  /// The newest. A site may have a copy for each compiler, as of its MPI, and then the dependent's compiler decides.
  bool choose_external(const Candidate& package, const Compiler& compiler) {
    Alternatives<const External*> externals = package.externals;
    std::stable_partition(externals.begin(), externals.end(), [&](const Alternative<const External*>& external) {
      const std::optional<CompilerSpec>& made_by = external.value->spec.root.compiler;
      return !made_by || made_by->name == compiler.name;
    });
    return std::ranges::any_of(externals, [&](const auto& external) { return search_.prefer(external.taken); });
  }

  /// The newest, but one that is tested with other variants comes before one that is not tested at all.
  void choose_version(const Candidate& package) {
    take_best(package.versions, [&](const Version& version) { return is_wholly_untested(package, version); });
  }

  /// A default is not worth a version that nobody has built.
  void avoid_untested_versions(const Candidate& package) {
    const auto is_tested_and_possible = [&](const Alternative<Version>& version) {
      return !is_wholly_untested(package, version.value) && !search_.is_certain(-version.taken);
    };
    if (package.variants.empty() || std::ranges::none_of(package.versions, is_tested_and_possible)) return;
    for (const Alternative<Version>& version : package.versions) {
      if (is_wholly_untested(package, version.value)) search_.prefer(-version.taken);
    }
  }

  static bool is_wholly_untested(const Candidate& package, const Version& version) {
    const VersionRule* rule = package.recipe->find_version(version);
    return rule && rule->is_wholly_untested();
  }

  void settle_variant(const VariantChoice& choice) {
    for (const auto& value : choice.values) {
      const bool is_extra =
          choice.rule->kind == VariantRule::Kind::multi && !choice.rule->defaults.contains(value.value);
      search_.prefer(is_extra ? -value.taken : value.taken);
    }
  }

  void choose_installed(const Candidate& package, const Inherited& inherited) {
    const auto is_acceptable = [&](const InstalledPackage& installed) {
      const bool own_choice = package.recipe->prefer_compiler || package.requested(&PackageSpec::compiler);
      if (inherited.compiler_is_asked && !own_choice && installed.compiler != inherited.compiler->str()) return false;
      if (!inherited.target_is_asked) return inherited.target->runs_code_for(installed.target);
      return std::ranges::any_of(defaults_.compilers, [&](const Compiler* compiler) {
        return compiler->str() == installed.compiler &&
               inherited.target->best_for(compiler->name, compiler->version).name == installed.target;
      });
    };
    for (const auto& installed : package.installed) {
      if (is_acceptable(installed.value) && search_.prefer(installed.taken)) return;
    }
    for (const auto& installed : package.installed) search_.prefer(-installed.taken);
  }

  const Compiler* choose_compiler(const Candidate& package, const Inherited& inherited) {
    const std::optional<Spec>& own = package.recipe->prefer_compiler;
    return take_best(package.compilers, [&](const Compiler* compiler) {
      const bool is_own = own && own->root.compiler && is_described_by(*compiler, *own->root.compiler);
      return std::tuple(!is_own, compiler != inherited.compiler, std::ranges::find(defaults_.compilers, compiler));
    });
  }

  /// The wanted one; else the best that runs wherever it does; else the plainest.
  const CpuTarget* choose_target(const Candidate& package, const CpuTarget& wanted) {
    const auto exact = std::ranges::find(package.targets, &wanted, &Alternative<const CpuTarget*>::value);
    if (exact != package.targets.end() && search_.prefer(exact->taken)) return &wanted;
    return take_best(package.targets, [&](const CpuTarget* target) {
      return std::tuple(std::ranges::find(wanted.ancestors, target->name), target->ancestors.size());
    });
  }

  void choose_provider(const Candidate& package) {
    const Strings& listed = policy_of(problem_.question.site, package.name).providers;
    Alternatives<const Candidate*> providers;
    std::set<const Candidate*> needed_anyway;
    for (const Link& link : package.links) {
      providers.push_back({link.to, link.active});
      if (search_.is_certain(link.to->present)) needed_anyway.insert(link.to);
    }
    take_best(providers, [&](const Candidate* provider) {
      const bool is_untested = std::ranges::all_of(provider->recipe->versions, &VersionRule::is_wholly_untested);
      return std::tuple(!needed_anyway.contains(provider), std::ranges::find(listed, provider->name),
                        provider->externals.empty(), provider->installed.empty(), is_untested);
    });
  }

  /// Takes the possible one with the least `cost`. One of them must be possible.
  template <typename Value, typename Cost>
  Value take_best(Alternatives<Value> alternatives, Cost cost) {
    std::ranges::stable_sort(alternatives, {}, [&](const Alternative<Value>& a) { return cost(a.value); });
    return std::ranges::find_if(alternatives, [&](const Alternative<Value>& a) { return search_.prefer(a.taken); })
        ->value;
  }

  const Problem& problem_;
  Search& search_;
  SiteDefaults defaults_;
  std::map<const Candidate*, Inherited> inherited_;
  WantedTargets wanted_;
};

}  // namespace

WantedTargets apply_preferences(const Problem& problem, Search& search) { return Chooser(problem, search).run(); }

}  // namespace cairn
