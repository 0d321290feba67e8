#include "plan/handover.hpp"

#include <algorithm>
#include <utility>

#include "recipe/reach.hpp"
#include "recipe/spack_terms.hpp"

namespace cairn {
namespace {

/// The parts of a release work only as one tree.
bool lives_in_tree(const Recipe& recipe) { return !recipe.released_with.empty() || !recipe.spack.version_of.empty(); }

/// Libraries that only serve the stack, such as an xz without its programs, would be of no use to others.
bool is_offered(const Node& node, const Recipe& recipe, const Handover& module) {
  return &node == module.members.back() || lives_in_tree(recipe) || !recipe.spack.shares.empty();
}

/// A site's own package may have been installed from a repository that is not configured now.
Recipe recipe_for(const Node& node, const Catalog& catalog) {
  const Recipe* recipe = find_if_valid(catalog, node.name);
  return recipe ? *recipe : Recipe{.name = node.name};
}

Json external_entry(const Plan& plan, const Node& node, const Recipe& recipe, const fs::path& tree,
                    const fs::path& own_prefix) {
  const SpackTerms& terms = recipe.spack;
  const Node* numbered_as = plan.find(terms.version_of);
  PackageSpec spec{.name = terms.names.empty() ? node.name : terms.names.front(),
                   .versions = VersionSet::parse((numbered_as ? *numbered_as : node).version.str()),
                   .variants = in_spack_terms(node.variants, recipe)};
  if (std::ranges::count(terms.shares, "amdgpu_target") > 0) spec.amdgpu_target = format_gpu_targets(node.gpu_targets);

  const bool is_in_tree = lives_in_tree(recipe) && node.action != Action::external;
  // A compiler's prefix is its own directory in the tree.
  const std::string into = terms.compilers.empty() ? "" : node.instructions.stack.into;
  Json external = {{"spec", spec.str()},
                   {"prefix", (!is_in_tree    ? own_prefix
                               : into.empty() ? tree
                                              : tree / into)
                                  .string()}};
  for (const auto& [language, program] : is_in_tree ? terms.compilers : StringMap()) {
    external["extra_attributes"]["compilers"][language] = (tree / program).string();
  }
  return external;
}

/// JSON's strings are YAML's too.
void write_yaml(const Json& mapping, const std::string& indent, std::string first_indent, std::string& text) {
  for (const auto& entry : mapping.items()) {
    text += std::exchange(first_indent, indent) + entry.key() + ":";
    const Json& value = entry.value();
    text += value.is_structured() ? "\n" : " " + value.dump() + "\n";
    if (value.is_object()) write_yaml(value, indent + "  ", indent + "  ", text);
    for (const Json& item : value.is_array() ? value : Json::array())
      write_yaml(item, indent + "  ", indent + "- ", text);
  }
}

}  // namespace

Json spack_packages(const Plan& plan, const std::vector<Handover>& modules, const Prefixes& prefixes,
                    const Catalog& catalog) {
  Json packages = Json::object();
  for (const Handover& module : modules) {
    for (const Node* node : module.members) {
      const Recipe recipe = recipe_for(*node, catalog);
      if (!recipe.spack.exported || !is_offered(*node, recipe, module)) continue;
      const Json external = external_entry(plan, *node, recipe, module.tree, prefixes.at(node->name));
      const std::string name = recipe.spack.names.empty() ? node->name : recipe.spack.names.front();
      packages[name] = {{"buildable", false}, {"externals", Json::array({external})}};
      // Spack would otherwise be free to build another MPI.
      for (const ProvidesRule& offer : node == module.members.back() ? recipe.provides : std::vector<ProvidesRule>()) {
        packages[offer.spec.root.name] = {{"require", name}};
      }
    }
  }
  return packages;
}

std::string spack_yaml(const Json& packages) {
  if (packages.empty()) return "packages: {}\n";
  std::string text;
  write_yaml({{"packages", packages}}, "", "", text);
  return text;
}

Json easybuild_metadata(const std::vector<Handover>& modules, const Catalog& catalog) {
  Json metadata = Json::object();
  for (const Handover& module : modules) {
    Json& section = metadata[module.module];
    for (auto node = module.members.rbegin(); node != module.members.rend(); ++node) {
      const Recipe recipe = recipe_for(**node, catalog);
      if (!is_offered(**node, recipe, module)) continue;
      section["name"].push_back(recipe.easybuild_name.empty() ? recipe.name : recipe.easybuild_name);
      section["version"].push_back((*node)->version.str());
    }
    section["prefix"] = module.tree.string();
  }
  return metadata;
}

std::string easybuild_ini(const Json& metadata) {
  Strings sections;
  for (const auto& entry : metadata.items()) {
    const Json& section = entry.value();
    // Unquoted, a comma would start a list and a '#' a comment.
    const auto prefix = section.at("prefix").get<std::string>();
    const char* quote = contains(prefix, "\"") ? "'" : "\"";
    sections.push_back(fmt::format("[{0}]\nname = {1}\nversion = {2}\nprefix = {4}{3}{4}\n", entry.key(),
                                   join(section.at("name").get<Strings>(), ", "),
                                   join(section.at("version").get<Strings>(), ", "), prefix, quote));
  }
  return join(sections, "\n");
}

}  // namespace cairn
