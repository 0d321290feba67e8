#include "impact/change.hpp"

#include <algorithm>

namespace cairn {
namespace {

Change checked_change(PackageSpec spec, const Place& place) {
  spec.variants.merge(spec.propagated);
  spec.propagated.clear();
  const bool asks_more = spec.compiler || !spec.target.empty() || !spec.flags.empty() || !spec.hash.empty() ||
                         !spec.test_target.empty() || (spec.name.empty() && !spec.versions.is_any());
  if (asks_more || (spec.versions.is_any() && spec.variants.empty() && spec.amdgpu_target.empty())) {
    throw malformed("'{}' is not a change of a package's version, variants or GPU targets", spec.str())
        .at(place)
        .with_hint("try 'ucc~rocm', 'ucx@1.9', 'amdgpu_target=gfx942', or '!hip' for a package that goes");
  }
  return {std::move(spec)};
}

/// Tested versions come first, as in a plan.
Version version_within(const Recipe& recipe, const VersionSet& wanted) {
  const VersionRule* best = nullptr;
  Strings known;
  for (const VersionRule& rule : recipe.versions) {
    known.push_back(rule.version.str());
    if (!wanted.contains(rule.version)) continue;
    if (best == nullptr || (best->is_wholly_untested() && !rule.is_wholly_untested())) best = &rule;
  }
  if (best != nullptr) return best->version;
  throw failure("{} has no version {}", recipe.name, wanted.str()).with_hint("it has " + join(known, ", "));
}

Values checked_values(const Recipe& recipe, const std::string& name, const Values& values) {
  const VariantRule* variant = recipe.find_variant(name);
  if (variant == nullptr) {
    throw failure("{} has no variant '{}'", recipe.name, name)
        .with_hint(suggestion(name, texts_of(recipe.variants, &VariantRule::name)));
  }
  if (variant->kind == VariantRule::Kind::multi && values == Values{"none"}) return {};
  const Strings offered = variant->values();
  for (const std::string& value : values) {
    if (std::ranges::count(offered, value) > 0) continue;
    throw failure("{} has no {}={}", recipe.name, name, value).with_hint("it takes " + join(offered, ", "));
  }
  return values;
}

}  // namespace

std::vector<Change> Change::parse(const std::string& text) {
  const Place place{"--change"};
  const bool removal = trim(text).starts_with('!');
  std::vector<Change> changes;
  for (const Spec& spec : parse_specs(trim(text).substr(removal ? 1 : 0), place)) {
    if (removal && (spec.root.name.empty() || spec.str() != spec.root.name)) {
      throw malformed("a package that goes is given by its name alone, not as '{}'", spec.str()).at(place);
    }
    if (removal) {
      changes.push_back({spec.root, true});
      continue;
    }
    // In `mpi ^ucx~rocm` the root only says where to look.
    if (spec.dependencies.empty() || spec.root.str() != spec.root.name)
      changes.push_back(checked_change(spec.root, place));
    for (const PackageSpec& part : spec.dependencies) changes.push_back(checked_change(part, place));
  }
  return changes;
}

bool Change::concerns(const Plan& plan, const Node& node) const {
  if (spec.name.empty()) {
    const auto has = [&](const auto& variant) { return node.variants.contains(variant.first); };
    return std::ranges::any_of(spec.variants, has) || (!spec.amdgpu_target.empty() && node.instructions.device_code);
  }
  if (satisfies(plan, node, {.root = {.name = spec.name}})) return true;
  // GPU targets pass down the graph.
  const Node* named = plan.find(spec.name);
  return named != nullptr && !spec.amdgpu_target.empty() && node.instructions.device_code &&
         std::ranges::count(plan.all_dependencies(*named), &node) > 0;
}

void Change::apply(const Recipe& recipe, Node& node) const {
  const auto provides = [&](const ProvidesRule& rule) { return rule.spec.root.name == spec.name; };
  if (!spec.name.empty() && spec.name != node.name && std::ranges::none_of(recipe.provides, provides)) return;
  if (!spec.versions.contains(node.version)) node.version = version_within(recipe, spec.versions);
  for (const auto& [name, values] : spec.variants) {
    if (!spec.name.empty() || node.variants.contains(name)) node.variants[name] = checked_values(recipe, name, values);
  }
}

}  // namespace cairn
