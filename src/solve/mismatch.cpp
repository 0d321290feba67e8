#include <algorithm>

#include "site/policy.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

std::string nearest_or_all(const std::string& name, const Strings& known, const std::string& introduction) {
  const std::string nearest = suggestion(name, known);
  return nearest.empty() ? introduction + " " + (known.empty() ? "none" : join(known, ", ")) : nearest;
}

std::optional<Error> version_mismatch(const Candidate& package, const VersionSet& versions) {
  Strings known;
  for (const auto& version : package.versions) {
    if (versions.contains(version.value)) return std::nullopt;
    known.push_back(version.value.str());
  }
  return failure("no version of {} matches @{}", package.name, versions.str())
      .with_hint(fmt::format("{0} has {1}; 'versions' or 'externals' under [packages.{0}] add another", package.name,
                             join(known, ", ")));
}

std::optional<Error> variant_mismatch(const Candidate& package, const std::string& name, Values values) {
  std::erase_if(values, [&](const std::string& value) { return !package.externals_with(name, value).empty(); });
  if (values.empty()) return std::nullopt;
  const VariantRule* rule = package.recipe->find_variant(name);
  if (!rule) {
    Strings known = {};
    for (const VariantRule& variant : package.recipe->variants) known.push_back(variant.name);
    const std::string setting = suggestion(name, {"amdgpu_target", "test_target", "target", "cflags", "cxxflags"});
    return failure("{} has no variant '{}'", package.name, name)
        .with_hint(setting.empty() ? nearest_or_all(name, known, "it has") : setting);
  }
  const Strings known = rule->values();
  for (const std::string& value : values) {
    if (std::ranges::find(known, value) != known.end()) continue;
    if (value == "none" && rule->kind == VariantRule::Kind::multi) continue;
    if (rule->kind == VariantRule::Kind::boolean) {
      return failure("the variant '{}' of {} is either on or off", name, package.name)
          .with_hint(fmt::format("write +{0} or ~{0}", name));
    }
    if (value == "true" || value == "false") {
      return failure("the variant '{}' of {} takes a value", name, package.name)
          .with_hint(fmt::format("write {}= and one of {}", name, join(known, ", ")));
    }
    return failure("the variant '{}' of {} has no value '{}'", name, package.name, value)
        .with_hint(nearest_or_all(value, known, "it has"));
  }
  return std::nullopt;
}

std::optional<Error> compiler_mismatch(const Candidate& package, const CompilerSpec& spec) {
  Strings known;
  for (const auto& compiler : package.compilers) {
    if (is_described_by(*compiler.value, spec)) return std::nullopt;
    known.push_back(compiler.value->toolchain.empty() ? compiler.value->str() : compiler.value->toolchain);
  }
  return failure("no compiler matches {}", PackageSpec{.compiler = spec}.str())
      .with_hint(fmt::format("this site has {}; declare others in a file given to --config", join(known, ", ")));
}

}  // namespace

PackageSpec applicable_part(const Candidate& package, PackageSpec spec) {
  std::erase_if(spec.variants, [&](const auto& v) { return plain_mismatch(package, {.variants = {v}}).has_value(); });
  spec.amdgpu_target.clear();
  return spec;
}

std::optional<Error> plain_mismatch(const Candidate& package, const PackageSpec& spec) {
  if (package.is_virtual()) {
    const PackageSpec variants{.variants = spec.variants};
    const auto lacks_them = [&](const Link& provider) { return plain_mismatch(*provider.to, variants).has_value(); };
    if (std::ranges::all_of(package.links, lacks_them)) return plain_mismatch(*package.links.front().to, variants);
  }
  if (!package.recipe) return std::nullopt;
  for (const auto& [name, values] : spec.variants) {
    if (auto error = variant_mismatch(package, name, values)) return error;
  }
  if (auto error = version_mismatch(package, spec.versions)) return error;
  return spec.compiler ? compiler_mismatch(package, *spec.compiler) : std::nullopt;
}

}  // namespace cairn
