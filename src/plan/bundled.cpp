#include "plan/bundled.hpp"

#include <algorithm>

#include "plan/placeholders.hpp"
#include "recipe/reach.hpp"
#include "recipe/resolve.hpp"

namespace cairn {

std::vector<BundledLibrary> bundled_in(const Plan& plan, const Node& node) {
  if (node.action == Action::external) return {};
  std::vector<BundledLibrary> libraries = node.instructions.bundled;
  for (BundledLibrary& library : libraries) {
    if (contains(library.version, "{")) library.version = Placeholders(plan, node, {}).expand(library.version);
  }
  for (const Resource& resource : node.instructions.resources) {
    const auto package = std::ranges::find(resource.sources, Source::Kind::conda, &Source::kind);
    if (package == resource.sources.end()) continue;
    const Strings parts = split(package->location, "=");
    // One with the package's own version is a part of the package.
    if (parts.at(1) != node.version.str()) libraries.push_back({parts.at(0), parts.at(1)});
  }
  return libraries;
}

std::optional<Instructions> present_instructions(const Catalog& catalog, const std::string& name,
                                                 const Version& version, const Variants& variants) {
  const Recipe* recipe = find_if_valid(catalog, name);
  if (!recipe || !recipe->find_version(version)) return std::nullopt;
  return resolve_assuming(*recipe, version, {.root = {.variants = variants}});
}

void update_bundled(Plan& plan, const Catalog& catalog) {
  for (Node& node : plan.nodes) {
    const std::optional<Instructions> present = present_instructions(catalog, node.name, node.version, node.variants);
    std::vector<BundledLibrary>& known = node.instructions.bundled;
    for (const BundledLibrary& library : present ? present->bundled : std::vector<BundledLibrary>()) {
      // A placeholder speaks of today's dependencies, which the installed package may not have.
      const bool is_new = std::ranges::count(known, library.name, &BundledLibrary::name) == 0;
      if (is_new) known.push_back({library.name, contains(library.version, "{") ? "" : library.version});
    }
  }
}

}  // namespace cairn
