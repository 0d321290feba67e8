
#include <algorithm>
#include <set>

#include "plan/description.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

void remark_on_lowered_targets(Plan& plan, const Problem& problem, const WantedTargets& wanted) {
  std::map<std::string, Strings> lowered;
  for (const Node& node : plan.nodes) {
    const auto target = wanted.find(problem.find(node.name));
    if (node.action == Action::external || target == wanted.end() || target->second->name == node.target) continue;
    const std::string& name = target->second->name;
    const bool is_compilers_fault = !target->second->flags_for(node.compiler.name, node.compiler.version);
    const std::string cause =
        is_compilers_fault ? node.compiler.str() + " cannot build for " + name : name + " is ruled out";
    lowered[cause + ", so the target is " + node.target].push_back(node.name);
  }
  for (const auto& [text, names] : lowered) plan.notes.push_back(text + " for " + join(names, ", "));
}

/// `PACKAGE VARIANT` for each variant that some spec or recipe has a say in; an empty PACKAGE stands for any.
std::set<std::string> variants_spoken_of(const Problem& problem) {
  std::set<std::string> spoken;
  for (const Rule& rule : problem.formula.rules()) {
    for (const auto& variant : rule.asks.variants) spoken.insert(rule.asks.name + " " + variant.first);
    for (const auto& variant : rule.asks.propagated) spoken.insert(" " + variant.first);
  }
  for (const Candidate* package : problem.candidates) {
    for (const Link& link : package->links) {
      for (const std::string& variant : link.rule ? link.rule->forward : Strings{}) {
        spoken.insert(link.to->name + " " + variant);
      }
    }
  }
  return spoken;
}

void remark_on_lost_defaults(Plan& plan, const Node& node, const Candidate& package,
                             const std::set<std::string>& spoken) {
  for (const auto& [name, values] : node.variants) {
    if (spoken.contains(node.name + " " + name) || spoken.contains(" " + name)) continue;
    const VariantRule& variant = *package.recipe->find_variant(name);
    for (const FeatureRule& feature : variant.features) {
      if (!variant.defaults.contains(feature.value) || values.contains(feature.value)) continue;
      plan.notes.push_back(fmt::format("{} is built without its default {}{}", node.name, variant.label(feature),
                                       feature.reason.empty() ? "; ask for it to see why" : ": " + feature.reason));
    }
  }
}

void remark_on_trust(Plan& plan, const Node& node, const Candidate& package, const External& external) {
  PackageSpec assumed;
  for (const auto& [name, values] : node.variants) {
    const bool is_default = values == package.recipe->find_variant(name)->defaults || values == Values{"false"};
    if (!is_default && !values.empty() && !external.spec.root.variants.contains(name)) assumed.variants[name] = values;
  }
  if (assumed.variants.empty()) return;
  plan.notes.push_back(fmt::format("the external {} is taken to have {}, which its declaration does not say",
                                   node.label(), assumed.str()));
}

/// A site's libfabric, say, may be the only one that drives its network.
void remark_on_unused_externals(Plan& plan, const Node& node, const Candidate& package) {
  Strings unused;
  for (const auto& external : package.externals) {
    if (!external.value->origin) unused.push_back(external.value->spec.str());
  }
  if (unused.empty()) return;
  plan.notes.push_back(fmt::format("{} is built, since the external {} does not fit the plan as declared",
                                   spec_text_of(node), join(unused, " or ")));
}

/// Relocations on x86-64 and Arm reach 2 GiB, and a library holds the code of all its targets.
void remark_on_link_limit(Plan& plan, const Node& node) {
  constexpr double near_limit_mb = 0.75 * 2048;
  const double megabytes = node.instructions.cost.target_code_mb * static_cast<double>(node.gpu_targets.size());
  if (megabytes < near_limit_mb) return;
  plan.notes.push_back(
      fmt::format("{} will hold about {} of GPU code, and a library over 2 GiB does not link; "
                  "build for fewer targets, or for generic ones",
                  node.name, format_size(static_cast<Bytes>(megabytes) * mebibyte)));
}

/// A fix with a condition lapses when the package moves on, which its author has to learn.
void remark_on_lapsed_fixes(Plan& plan, const Node& node, const Candidate& package, const Search& search) {
  for (const LocalFix& fix : package.recipe->local_fixes) {
    if (search.holds(package.conditions.at(fix.when.str()))) continue;
    plan.notes.push_back(
        fmt::format("{} goes without the local {}, which is for {}", node.label(), fix.str(), fix.when.str()));
  }
}

void remark_on_members(Plan& plan, const Candidate& package, const Search& search) {
  std::set<std::string> names;
  for (const Link& link : package.links) {
    if (search.holds(link.left_out)) names.insert(link.to->name);
  }
  if (names.empty()) return;
  plan.notes.push_back(fmt::format("{} leaves out what has no tested version here: {}; --untested brings it in",
                                   package.name, join(names, ", ")));
}

}  // namespace

void add_remarks(Plan& plan, const Problem& problem, const Search& search, const WantedTargets& wanted) {
  remark_on_lowered_targets(plan, problem, wanted);
  const std::set<std::string> spoken = variants_spoken_of(problem);
  for (const Node& node : plan.nodes) {
    const Candidate& package = *problem.find(node.name);
    const bool is_wished =
        std::ranges::any_of(package.site_preferences, [&](Literal wish) { return search.holds(wish); });
    if (const auto* external = taken_among(package.externals, search)) {
      remark_on_trust(plan, node, package, *external->value);
    } else if (!is_wished && !taken_among(package.installed, search)) {
      remark_on_lost_defaults(plan, node, package, spoken);
    }
    if (node.action != Action::external) remark_on_unused_externals(plan, node, package);
    remark_on_lapsed_fixes(plan, node, package, search);
    remark_on_members(plan, package, search);
    remark_on_link_limit(plan, node);
  }

  if (const GpuTargets merged = merge_gpu_modes(plan.gpu_targets); merged != plan.gpu_targets) {
    plan.notes.push_back(
        fmt::format("{} serves the same GPUs as {} with less build time and size; --merge-xnack uses it",
                    format_gpu_targets(merged), format_gpu_targets(plan.gpu_targets)));
  }
}

}  // namespace cairn
