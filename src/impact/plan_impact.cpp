#include <algorithm>

#include "build/builder.hpp"
#include "impact/analysis.hpp"
#include "impact/dead_features.hpp"
#include "impact/evidence.hpp"
#include "recipe/catalog.hpp"
#include "solve/solve.hpp"

namespace cairn {
namespace {

/// The version and variants of `after`, as far as they are not those of `before`.
PackageSpec difference_between(const Node& before, const Node& after) {
  PackageSpec spec{.name = after.name};
  if (after.version != before.version) spec.versions = VersionSet::parse(after.version.str());
  for (const auto& [name, values] : after.variants) {
    if (before.variants.contains(name) && before.variants.at(name) == values) continue;
    spec.variants[name] = values.empty() ? Values{"none"} : values;
  }
  if (after.gpu_targets != before.gpu_targets) spec.amdgpu_target = format_gpu_targets(after.gpu_targets);
  return spec;
}

/// A changed package that shows no difference is one that was removed.
std::string describe_change(const Node& before, const Node& after) {
  const std::string spec = difference_between(before, after).str();
  return spec == before.name ? "no " + spec : spec;
}

Strings capabilities_lost(const Node& before, const Node& after) {
  Strings lost;
  for (const auto& [label, words] : before.instructions.capabilities) {
    if (after.instructions.capabilities.contains(label)) continue;
    const std::string feature = before.name + (label.starts_with('+') ? "" : " ") + label;
    lost.push_back(words.empty() ? feature : fmt::format("{} ({})", words, feature));
  }
  for (const GpuTarget& old : before.gpu_targets) {
    if (std::ranges::any_of(after.gpu_targets, [&](const GpuTarget& code) { return code.runs_on(old); })) continue;
    lost.push_back(fmt::format("device code for {} ({})", old.str(), before.name));
  }
  return lost;
}

/// Takes the packages in the plan's order, so that each is judged on what has become of its dependencies.
class Assessment {
 public:
  Assessment(const Plan& plan, const std::vector<Change>& changes, const Site& site)
      : changes_(changes),
        site_(site),
        catalog_(site.repositories),
        store_(site),
        plans_{plan, plan},
        files_(plan, store_) {}

  Impact run() {
    Impact impact{.target = plans_.before.at(plans_.before.roots.at(0)).target};
    for (Node& node : plans_.after.nodes) {
      const Node& old = plans_.before.at(node.name);
      ImpactItem item{.name = node.name};
      const bool changed = apply_changes(node, item);
      const bool is_dependent =
          std::ranges::any_of(old.edges, [&](const Edge& edge) { return touched_.contains(edge.name); });
      if (changed || is_dependent) {
        assess(old, node, item);
        touched_[node.name] = item;
      } else if (std::ranges::count(plans_.before.roots, node.name) > 0 || is_named(old)) {
        item.inferred(Evidence::Level::build, "neither it nor a dependency changes");
      } else {
        continue;
      }
      if (changed) impact.changes.push_back(describe_change(old, node));
      std::ranges::stable_sort(item.evidence, {}, &Evidence::level);
      impact.items.push_back(std::move(item));
    }
    impact.dead_features = dead_features(impact.items);
    return impact;
  }

 private:
  bool is_named(const Node& old) const {
    return std::ranges::any_of(changes_, [&](const Change& change) { return change.concerns(plans_.before, old); });
  }

  /// Whether the package itself is now different.
  bool apply_changes(Node& node, ImpactItem& item) {
    const Node& old = plans_.before.at(node.name);
    std::string gpu_targets;
    for (const Change& change : changes_) {
      if (!change.concerns(plans_.before, old)) continue;
      if (change.removal) {
        condemn(item, "it is removed");
        return true;
      }
      change.apply(catalog_.at(node.name), node);
      if (node.instructions.device_code && !change.spec.amdgpu_target.empty()) gpu_targets = change.spec.amdgpu_target;
    }
    const auto differs = [&] { return difference_between(old, node).str() != node.name; };
    if (node.action == Action::external || (!differs() && gpu_targets.empty())) return differs();
    if (!gpu_targets.empty() && !is_upstream_list(gpu_targets))
      node.gpu_targets = parse_gpu_targets(gpu_targets, site_.host.gpus);
    try_alone(old, node, gpu_targets, item);
    return differs();
  }

  /// Asks the solver whether the package can be as the change says at all, and how it takes the GPU targets.
  void try_alone(const Node& old, Node& node, const std::string& gpu_targets, ImpactItem& item) const {
    Spec spec{.root = difference_between(old, node), .place = {"--change"}};
    spec.root.versions = VersionSet::exactly(node.version);
    spec.root.target = node.target;
    const GpuTargets& present = node.gpu_targets.empty() ? plans_.before.gpu_targets : node.gpu_targets;
    spec.root.amdgpu_target = gpu_targets.empty() ? format_gpu_targets(present) : gpu_targets;
    // New targets must suit the device compiler that the plan has, not some other release.
    for (const Node* dependency : plans_.after.all_dependencies(node)) {
      if (gpu_targets.empty() || !dependency->instructions.gpu.llvm) continue;
      spec.dependencies.push_back({.name = dependency->name, .versions = VersionSet::exactly(dependency->version)});
    }
    const auto result = solve({.specs = {spec}, .untested = true, .fresh = true}, catalog_, site_);
    if (const auto* conflict = std::get_if<Conflict>(&result)) {
      condemn(item,
              fmt::format("{}: {}", conflict->headline, join(texts_of(conflict->rules, &Conflict::Line::text), "; ")));
    } else if (!gpu_targets.empty()) {
      node.gpu_targets = std::get<Plan>(result).at(node.name).gpu_targets;
    }
  }

  static void condemn(ImpactItem& item, const std::string& reason) {
    item.worsen(Verdict::breaks);
    item.inferred(Evidence::Level::build, reason);
  }

  void assess(const Node& old, Node& node, ImpactItem& item) {
    if (item.verdict != Verdict::breaks) {
      adjust(old, node, item);
      if (node.version != old.version || node.variants != old.variants) {
        losses_.try_emplace(node.name, plans_, node.name, files_);
      }
      add_build_evidence(item, plans_, files_);
      inherit(node, item, add_binary_evidence(item, plans_, losses_, files_));
    }
    if (!item.lost.empty()) item.worsen(Verdict::loses_feature);
    item.rebuild = node.action != Action::external && item.verdict != Verdict::breaks;
    if (item.verdict != Verdict::breaks) return;
    item.lost.clear();
    plans_.gone.insert(node.name);
  }

  void adjust(const Node& old, Node& node, ImpactItem& item) {
    const Node asked = node;
    const Adjustment adjustment = adjust_to_change(plans_, node, catalog_.at(node.name));
    for (const std::string& reason : adjustment.reasons) item.inferred(Evidence::Level::build, reason);
    if (!adjustment.possible) {
      item.worsen(Verdict::breaks);
      node = asked;
    } else if (const std::string spec = difference_between(asked, node).str(); spec != node.name) {
      item.inferred(Evidence::Level::build, "it can still be built, as " + spec);
    }
    item.lost = capabilities_lost(old, node);
  }

  /// What a dependency loses is lost to those that run with it.
  void inherit(const Node& node, ImpactItem& item, const BinaryUse& use) {
    const bool installed = !files_.prefix_of(node.name).empty();
    for (const Edge& edge : node.edges) {
      const auto dependency = touched_.find(edge.name);
      if (dependency == touched_.end() || plans_.gone.contains(edge.name)) continue;
      if (edge.kind == Edge::Kind::build) {
        item.inferred(Evidence::Level::run, fmt::format("it needs {} only to build", edge.name));
      } else if (edge.kind == Edge::Kind::link && !may_use(use, edge.name)) {
        item.measured(Evidence::Level::run, fmt::format("none of its files loads {} or calls dlopen", edge.name));
      } else {
        if (!installed && edge.kind == Edge::Kind::link) {
          item.inferred(Evidence::Level::link,
                        fmt::format("it links {}; install it to see which symbols it imports", edge.name));
        }
        for (const std::string& loss : dependency->second.lost) {
          if (std::ranges::count(item.lost, loss) == 0) item.lost.push_back(loss);
        }
      }
    }
    if (const PackageNames leaving = leaving_run(plans_, node.name); !installed && !leaving.empty()) {
      item.inferred(Evidence::Level::run, "it no longer runs with " + join(leaving, ", "));
    }
  }

  /// A dependency without libraries of its own, such as a merged tree or headers, is used in ways that leave no trace.
  bool may_use(const BinaryUse& use, const std::string& package) {
    const auto is_library = [](const InstalledBinary& binary) { return !binary.steps.front().object->linkage.program; };
    return use.may_use(package) || std::ranges::none_of(files_.binaries_in(files_.prefix_of(package)), is_library);
  }

  std::vector<DeadFeature> dead_features(const std::vector<ImpactItem>& items) const {
    std::set<std::string> topics(catalog_.names().begin(), catalog_.names().end());
    for (const Change& change : changes_) {
      for (const auto& variant : change.spec.variants) topics.insert(variant.first);
    }
    std::vector<DeadFeature> dead;
    for (const ImpactItem& item : items) {
      const fs::path prefix = files_.prefix_of(item.name);
      if (prefix.empty()) continue;
      append(dead, dead_features_of(plans_.before.at(item.name), BuildLogs(kept_logs(prefix)), topics));
    }
    return dead;
  }

  const std::vector<Change>& changes_;
  const Site& site_;
  Catalog catalog_;
  Store store_;
  PlanChange plans_;
  InstalledFiles files_;
  LossesByPackage losses_;
  std::map<std::string, ImpactItem> touched_;
};

}  // namespace

Impact plan_impact(const Plan& plan, const std::vector<Change>& changes, const Site& site) {
  return Assessment(plan, changes, site).run();
}

}  // namespace cairn
