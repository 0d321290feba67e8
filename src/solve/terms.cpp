#include "solve/terms.hpp"

#include <algorithm>

#include "recipe/spack_terms.hpp"
#include "site/policy.hpp"

namespace cairn {
namespace {

std::vector<InstalledPackage> installed_by_hash(const Inventory& inventory, const std::string& hash) {
  return inventory.hashed ? inventory.hashed(hash) : std::vector<InstalledPackage>{};
}

InstalledPackage the_one_installed(const Inventory& inventory, const PackageSpec& spec) {
  const std::vector<InstalledPackage> found = installed_by_hash(inventory, spec.hash);
  if (found.empty()) {
    throw failure("no installed package has the hash /{}", spec.hash).with_hint("'cairn list' shows the hashes");
  }
  if (found.size() > 1) {
    Strings labels;
    for (const InstalledPackage& package : found) labels.push_back(package.name + " /" + package.hash);
    throw failure("/{} could be any of {}", spec.hash, join(labels, ", ")).with_hint("give more of the hash");
  }
  if (!spec.name.empty() && spec.name != found.front().name) {
    throw failure("/{} is the hash of {}, not of {}", spec.hash, found.front().name, spec.name);
  }
  return found.front();
}

void pin_with_dependencies(Terms& terms, const Inventory& inventory, const InstalledPackage& package) {
  if (!terms.pinned.emplace(package.name, package).second) return;
  for (const auto& [name, hash] : package.dependencies) {
    for (const InstalledPackage& dependency : installed_by_hash(inventory, hash)) {
      pin_with_dependencies(terms, inventory, dependency);
    }
  }
}

std::string canonical_gpu_list(const std::string& list, const Request& request, const Site& site) {
  if (list.empty()) return list;
  if (is_upstream_list(list)) return "upstream";
  const GpuTargets targets = parse_gpu_targets(list, site.host.gpus);
  return format_gpu_targets(request.merge_xnack ? merge_gpu_modes(targets) : targets);
}

PackageSpec made_definite(PackageSpec spec, Terms& terms, const Request& request, const Site& site) {
  if (!spec.hash.empty()) {
    const InstalledPackage package = the_one_installed(request.installed, spec);
    spec.name = package.name;
    spec.hash = package.hash;
    pin_with_dependencies(terms, request.installed, package);
  }
  if (spec.name.empty()) {
    throw malformed("'{}' names no package", spec.str()).with_hint("a spec starts with a name, as in ucx+rocm");
  }
  spec = with_toolchain(std::move(spec), site);
  spec.amdgpu_target = canonical_gpu_list(spec.amdgpu_target, request, site);
  spec.test_target = canonical_gpu_list(spec.test_target, request, site);
  return spec;
}

void add_terms_of(const Spec& spec, Terms& terms, const Request& request, const Site& site) {
  const PackageSpec root = made_definite(spec.root, terms, request, site);
  if (std::ranges::find(terms.roots, root.name) == terms.roots.end()) terms.roots.push_back(root.name);
  for (const PackageSpec& aspect : aspects_of(root)) terms.list.push_back({root.name, aspect, spec.place});

  for (const PackageSpec& written : spec.dependencies) {
    const PackageSpec dependency = made_definite(written, terms, request, site);
    std::vector<PackageSpec> aspects = aspects_of(dependency);
    if (aspects.empty()) aspects.push_back(dependency);
    for (const PackageSpec& aspect : aspects) terms.list.push_back({root.name, aspect, spec.place});
  }
}

}  // namespace

std::string Term::str() const { return (is_on_root() ? "" : "^") + asks.str(); }

Rule Term::rule() const { return {.origin = Rule::Origin::request, .place = place, .text = str(), .asks = asks}; }

std::vector<PackageSpec> aspects_of(const PackageSpec& spec) {
  std::vector<PackageSpec> aspects;
  const auto another = [&]() -> PackageSpec& { return aspects.emplace_back(PackageSpec{.name = spec.name}); };
  if (!spec.versions.is_any()) another().versions = spec.versions;
  for (const auto& [name, values] : spec.variants) {
    for (const std::string& value : values) another().variants[name] = {value};
  }
  for (const auto& [name, values] : spec.propagated) another().propagated[name] = values;
  if (spec.compiler) another().compiler = spec.compiler;
  if (!spec.target.empty()) another().target = spec.target;
  for (const std::string& target : split(spec.amdgpu_target, ",")) another().amdgpu_target = target;
  if (!spec.test_target.empty()) another().test_target = spec.test_target;
  if (!spec.flags.empty()) another().flags = spec.flags;
  if (!spec.hash.empty()) another().hash = spec.hash;
  return aspects;
}

Terms terms_of(const Request& request, const Catalog& catalog, const Site& site) {
  Terms terms;
  for (const Spec& spec : request.specs) {
    try {
      add_terms_of(in_own_terms(spec, catalog), terms, request, site);
    } catch (const Error& error) {
      throw error.at(spec.place);
    }
  }
  return terms;
}

}  // namespace cairn
