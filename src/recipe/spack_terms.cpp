#include "recipe/spack_terms.hpp"

#include <algorithm>

#include "recipe/condition.hpp"
#include "recipe/reach.hpp"

namespace cairn {
namespace {

/// Spack gives these variants to every package of a build system. Their values are true of every build here, or
/// choose only how it is driven.
const Strings settings_of_build_systems = {"build_system=*", "generator=*",       "build_type=Release",
                                           "~ipo",           "buildtype=release", "default_library=shared",
                                           "~strip"};

std::string setting_word(const std::string& variant, const std::string& value) {
  return PackageSpec{.variants = {{variant, {value}}}}.str();
}

void add_variants(Variants& variants, const Variants& more) {
  for (const auto& [name, values] : more) variants[name].insert(values.begin(), values.end());
}

Variants own_variants(const Variants& written, const Recipe& recipe) {
  Variants own;
  for (const auto& [name, values] : written) {
    for (const std::string& value : values) {
      const std::string word = setting_word(name, value);
      const bool is_ours = !unknown_variant_in({.variants = {{name, {value}}}}, recipe);
      const bool holds = any_glob_matches(recipe.spack.holds, word) ||
                         (!recipe.find_variant(name) && any_glob_matches(settings_of_build_systems, word));
      if (const auto meaning = recipe.spack.means.find(word); !is_ours && meaning != recipe.spack.means.end()) {
        add_variants(own, meaning->second);
      } else if (is_ours || !holds) {
        own[name].insert(value);
      }
    }
  }
  return own;
}

void translate(PackageSpec& spec, const Catalog& catalog, const std::string& subject) {
  if (!spec.name.empty()) spec.name = catalog.own_name(spec.name);
  if (spec.variants.empty()) return;
  if (const Recipe* recipe = find_if_valid(catalog, spec.name.empty() ? subject : spec.name)) {
    spec.variants = own_variants(spec.variants, *recipe);
  }
}

}  // namespace

SpackTerms read_spack_terms(const TomlValue& table, const Recipe& recipe) {
  table.allow_only({"names", "holds", "means", "shares", "exported", "version_of", "compilers"});
  SpackTerms terms;
  table.read("names", terms.names);
  if (const TomlValue* holds = table.find("holds")) terms.holds = split(holds->string(), " \n");
  if (const TomlValue* shares = table.find("shares")) terms.shares = split(shares->string(), " \n");
  table.read("exported", terms.exported);
  table.read("version_of", terms.version_of);
  table.read("compilers", terms.compilers);
  for (const TomlValue& entry : table.entries_at("means")) {
    const Spec meaning = read_condition(entry);
    if (const auto error = unknown_variant_in(meaning.root, recipe)) throw error->at(entry.place());
    terms.means[parse_spec(entry.key(), entry.place()).str()] = meaning.root.variants;
  }
  return terms;
}

Spec in_own_terms(Spec spec, const Catalog& catalog, const std::string& subject) {
  translate(spec.root, catalog, subject);
  for (PackageSpec& dependency : spec.dependencies) translate(dependency, catalog, {});
  return spec;
}

Variants in_spack_terms(const Variants& variants, const Recipe& recipe) {
  Variants theirs = variants;
  std::erase_if(theirs, [&](const auto& variant) {
    return variant.second.empty() || std::ranges::count(recipe.spack.shares, variant.first) == 0;
  });
  for (const auto& [word, meaning] : recipe.spack.means) {
    const bool applies = std::ranges::all_of(meaning, [&](const auto& wanted) {
      return variants.contains(wanted.first) && std::ranges::includes(variants.at(wanted.first), wanted.second);
    });
    if (applies) add_variants(theirs, parse_spec(word, {}).root.variants);
  }
  return theirs;
}

}  // namespace cairn
