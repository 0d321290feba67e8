#include "solve/deploy.hpp"

#include <algorithm>
#include <set>

#include "plan/hash.hpp"
#include "recipe/catalog.hpp"
#include "stack/membership.hpp"

namespace cairn {
namespace {

using StackEntries = std::vector<const StackEntry*>;

StackEntries entries_for(const StackFile& file, const Partition& partition) {
  StackEntries entries;
  for (const StackEntry& entry : file.entries) {
    if (entry.partition.empty() || entry.partition == partition.name) entries.push_back(&entry);
  }
  return entries;
}

std::string package_of(const StackEntry& entry, const Catalog& catalog) {
  return entry.spec.root.name.empty() ? "" : catalog.own_name(entry.spec.root.name);
}

bool knows_variant(const StackEntry& entry, const std::string& variant, const Catalog& catalog) {
  const Recipe* recipe = entry.spec.root.name.empty() ? nullptr : catalog.find(package_of(entry, catalog));
  return recipe != nullptr && recipe->find_variant(variant) != nullptr;
}

/// The root that an entry has become. It may have named a virtual package, or only a hash.
std::string root_for(const StackEntry& entry, const Plan& plan, const Catalog& catalog) {
  const std::string name = package_of(entry, catalog);
  const auto root = std::ranges::find_if(plan.roots, [&](const std::string& candidate) {
    if (name.empty()) return plan.at(candidate).hash.starts_with(entry.spec.root.hash);
    return candidate == name || std::ranges::count(catalog.providers(name), candidate) > 0;
  });
  return root == plan.roots.end() ? plan.at(name).name : *root;
}

/// Plans one partition. A plan holds one build of each package, so this decides which entries go together.
class PartitionPlanner {
 public:
  PartitionPlanner(const StackFile& file, const Partition& partition, const Catalog& catalog, const SolveSpecs& solve)
      : unify_(file.unify),
        partition_(partition),
        catalog_(catalog),
        solve_(solve),
        entries_(entries_for(file, partition)) {}

  Deployment parts() const {
    Deployment parts;
    for (StackEntries waiting = entries_; !waiting.empty();) {
      StackEntries chosen;
      for (const StackEntry* entry : waiting) {
        if (chosen.empty() || joins(*entry, chosen, unify_ == Unify::all && parts.empty())) chosen.push_back(entry);
      }
      std::erase_if(waiting, [&](const StackEntry* entry) { return std::ranges::count(chosen, entry) > 0; });
      parts.push_back(part_for(chosen, waiting));
    }
    return parts;
  }

 private:
  bool joins(const StackEntry& entry, const StackEntries& others, bool must_fit) const {
    const auto is_apart = [&](const StackEntry* other) {
      return other->group != entry.group ||
             (package_of(*other, catalog_) == package_of(entry, catalog_) && other->suffix != entry.suffix);
    };
    if (unify_ == Unify::none || std::ranges::any_of(others, is_apart)) return false;
    return must_fit || std::holds_alternative<Plan>(solved(followed_by(others, {&entry})));
  }

  /// The entries of earlier plans take part where they can, so that both plans choose the same dependencies.
  DeploymentPart part_for(const StackEntries& chosen, const StackEntries& waiting) const {
    StackEntries all = chosen;
    for (const StackEntry* entry : entries_) {
      const bool is_earlier = std::ranges::count(chosen, entry) + std::ranges::count(waiting, entry) == 0;
      if (is_earlier && joins(*entry, all, false)) all.push_back(entry);
    }
    auto result = solved(all);
    if (const Conflict* conflict = std::get_if<Conflict>(&result))
      throw partition_.name.empty() ? conflict->error() : conflict->error().during("partition " + partition_.name);

    DeploymentPart part{std::get<Plan>(std::move(result)), {partition_}};
    for (const StackEntry* entry : chosen) {
      if (!entry->suffix.empty()) part.publication.suffixes[root_for(*entry, part.plan, catalog_)] = entry->suffix;
    }
    if (all.size() > chosen.size()) keep_only(chosen, part.plan);
    return part;
  }

  void keep_only(const StackEntries& entries, Plan& plan) const {
    std::set<std::string> roots;
    for (const StackEntry* entry : entries) roots.insert(root_for(*entry, plan, catalog_));
    const Strings needed = texts_of(plan.closure(roots, true), &Node::name);
    std::erase_if(plan.roots, [&](const std::string& root) { return !roots.contains(root); });
    std::erase_if(plan.nodes, [&](const Node& node) { return std::ranges::count(needed, node.name) == 0; });
  }

  /// What the partition asks of an entry's package, as a spec of its own so that a conflict cites both lines.
  Spec demand_on(const StackEntry& entry) const {
    Spec demand{.root = partition_.spec.root, .place = partition_.spec.place};
    demand.root.name = entry.spec.root.name;
    demand.root.hash = entry.spec.root.hash;
    std::erase_if(demand.root.variants, [&](const auto& it) { return !knows_variant(entry, it.first, catalog_); });
    return demand;
  }

  std::variant<Plan, Conflict> solved(const StackEntries& entries) const {
    std::vector<Spec> specs;
    for (const StackEntry* entry : entries) {
      specs.push_back(entry->spec);
      if (!partition_.name.empty()) specs.push_back(demand_on(*entry));
    }
    auto result = solve_(specs);
    const Plan* plan = std::get_if<Plan>(&result);
    if (plan == nullptr || partition_.spec.dependencies.empty()) return result;

    // A `^` would force its package on every root. The partition's only constrains the roots that have it anyway.
    for (const std::string& root : plan->roots) {
      for (const PackageSpec& dependency : partition_.spec.dependencies) {
        if (satisfies(*plan, plan->at(root), {.dependencies = {{.name = catalog_.own_name(dependency.name)}}}))
          specs.push_back({{.name = root}, {dependency}, partition_.spec.place});
      }
    }
    return solve_(specs);
  }

  Unify unify_;
  const Partition& partition_;
  const Catalog& catalog_;
  const SolveSpecs& solve_;
  StackEntries entries_;
};

/// The first build of a package gets the default, and the first of a version its name. Later ones keep their hashes.
void settle_module_names(Deployment& parts) {
  std::set<std::string> defaults;
  StringMap stack_named;
  for (auto& [plan, publication] : parts) {
    for (const std::string& root : plan.roots) {
      const std::string hash = stack_hash(plan, plan.at(root));
      const std::string suffix = publication.suffix_of(root);
      if (stack_named.try_emplace(plan.at(root).label() + " " + suffix, hash).first->second != hash)
        publication.suffixes[root] = short_hash(hash);
      if (!defaults.insert(root + " " + suffix).second) publication.alternatives.push_back(root);
    }
  }
}

}  // namespace

void check_partitions(const StackFile& file, const Catalog& catalog) {
  for (const Partition& partition : file.partitions) {
    for (const auto& variant : partition.spec.root.variants) {
      const auto knows_it = [&](const StackEntry* entry) { return knows_variant(*entry, variant.first, catalog); };
      if (std::ranges::any_of(entries_for(file, partition), knows_it)) continue;
      const std::string nearest = suggestion(variant.first, {"target", "amdgpu_target"});
      throw failure("no spec of the partition {} has a variant '{}'", partition.name, variant.first)
          .at(partition.spec.place)
          .with_hint(nearest.empty() ? "for a dependency's variant, write ^NAME before it" : nearest);
    }
    for (const PackageSpec& dependency : partition.spec.dependencies) {
      if (!catalog.find(catalog.own_name(dependency.name)) && catalog.providers(dependency.name).empty())
        throw catalog.unknown(dependency.name).at(partition.spec.place);
    }
  }
}

Deployment plan_deployment(const StackFile& file, const Catalog& catalog, const SolveSpecs& solve) {
  Deployment deployment;
  for (const Partition& partition : file.partitions.empty() ? std::vector<Partition>(1) : file.partitions) {
    Deployment parts = PartitionPlanner(file, partition, catalog, solve).parts();
    if (parts.size() > 1) settle_module_names(parts);
    append(deployment, parts);
  }
  return deployment;
}

}  // namespace cairn
