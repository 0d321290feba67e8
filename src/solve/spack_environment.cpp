#include "solve/spack_environment.hpp"

#include <algorithm>
#include <map>

#include "site/yaml_reader.hpp"
#include "solve/spack_condition.hpp"

namespace cairn {
namespace {

/// A few short lists multiply into more than any machine could plan.
constexpr size_t most_listed_specs = 10'000;

using SpecList = std::vector<Spec>;

void check_list_size(size_t size, const Place& place) {
  if (size > most_listed_specs) throw malformed("this list expands to over {} specs", most_listed_specs).at(place);
}

/// One spec with the constraints of both. The parser refuses those that contradict each other.
Spec combined(const Spec& first, const Spec& second) {
  const bool second_leads = !second.root.name.empty();
  if (second_leads && !first.root.name.empty()) {
    throw malformed("the matrix combines two packages, {} and {}", first.root.name, second.root.name)
        .at(second.place)
        .with_hint("write a dependency as ^NAME or $^LIST, and a compiler as %NAME or $%LIST");
  }
  const Spec& leader = second_leads ? second : first;
  const Spec& follower = second_leads ? first : second;
  const Spec dependencies{.dependencies = followed_by(first.dependencies, second.dependencies)};
  return parse_spec(join(Strings{leader.root.str(), follower.root.str(), dependencies.str()}, " "),
                    leader.place.file.empty() ? follower.place : leader.place);
}

bool implies(const VersionSet& versions, const VersionSet& wider) {
  const std::optional<Version> single = versions.single();
  return wider.is_any() || versions == wider || (single && wider.contains(*single));
}

/// Whether `spec` says all that `pattern` does.
bool implies(const PackageSpec& spec, const PackageSpec& pattern) {
  const auto has_values = [&](const auto& variant) {
    const auto own = spec.variants.find(variant.first);
    return own != spec.variants.end() && std::ranges::includes(own->second, variant.second);
  };
  const auto has_gpu = [&](const std::string& gpu) {
    return std::ranges::count(split(spec.amdgpu_target, ","), gpu) > 0;
  };
  const bool has_compiler = !pattern.compiler || (spec.compiler && spec.compiler->name == pattern.compiler->name &&
                                                  implies(spec.compiler->versions, pattern.compiler->versions));
  return (pattern.name.empty() || pattern.name == spec.name) && implies(spec.versions, pattern.versions) &&
         std::ranges::all_of(pattern.variants, has_values) && has_compiler &&
         (pattern.target.empty() || pattern.target == spec.target) &&
         std::ranges::all_of(split(pattern.amdgpu_target, ","), has_gpu) &&
         std::ranges::includes(spec.flags, pattern.flags);
}

bool is_excluded_by(const Spec& spec, const Spec& pattern) {
  return implies(spec.root, pattern.root) && std::ranges::all_of(pattern.dependencies, [&](const PackageSpec& part) {
           return std::ranges::any_of(spec.dependencies, [&](const PackageSpec& own) { return implies(own, part); });
         });
}

/// An environment's named lists. Each is read when something refers to it, so a faulty one that is unused stops
/// nothing.
class Definitions {
 public:
  explicit Definitions(const Host& host) : host_(host) {}

  void add_those_in(const YamlValue& section) {
    if (const YamlValue* list = section.find("definitions")) append(definitions_, list->items());
  }

  SpecList expand(const YamlValue& list) const { return expand(list, definitions_.size()); }

 private:
  /// `visible` counts the definitions that the list may refer to: those above it.
  SpecList expand(const YamlValue& list, size_t visible) const {
    SpecList specs;
    for (const YamlValue& item : list.items()) {
      if (item.shape == YamlValue::Shape::mapping) {
        append(specs, matrix(item, visible));
      } else if (item.shape == YamlValue::Shape::scalar && item.scalar.starts_with('$')) {
        append(specs, referred_to(item, visible));
      } else if (item.shape != YamlValue::Shape::null) {
        specs.push_back(parse_spec(item.string(), item.place));
      }
      check_list_size(specs.size(), list.place);
    }
    return specs;
  }

  SpecList matrix(const YamlValue& table, size_t visible) const {
    for (const YamlValue& entry : table.entries()) {
      if (entry.key == "matrix" || entry.key == "exclude") continue;
      throw malformed("'{}' is not known in a list of specs, which holds specs, $NAME and 'matrix'", entry.key)
          .at(entry.place)
          .with_hint("a spec that has a colon before a space or at its end needs quotes");
    }
    SpecList product(1);
    for (const YamlValue& row : table.at("matrix").items()) {
      const SpecList factors = expand(row, visible);
      check_list_size(product.size() * factors.size(), row.place);
      SpecList longer;
      for (const Spec& start : product) {
        for (const Spec& factor : factors) longer.push_back(combined(start, factor));
      }
      product = std::move(longer);
    }
    if (const YamlValue* exclude = table.find("exclude")) {
      for (const Spec& pattern : expand(*exclude, visible))
        std::erase_if(product, [&](const Spec& spec) { return is_excluded_by(spec, pattern); });
    }
    return product;
  }

  /// `$NAME`, or `$^NAME` and `$%NAME` for its specs as dependencies and as compilers.
  SpecList referred_to(const YamlValue& reference, size_t visible) const {
    const size_t sign_length = reference.scalar.find_first_of("^%") == 1 ? 1 : 0;
    const std::string sign = reference.scalar.substr(1, sign_length);
    const std::string name = reference.scalar.substr(1 + sign_length);
    SpecList specs;
    Strings known;
    for (size_t index = 0; index < visible; ++index) {
      append(known, texts_of(definitions_[index].entries(), &YamlValue::key));
      if (definitions_[index].find(name)) append(specs, defined(name, index));
    }
    if (std::ranges::count(known, name) == 0) {
      throw malformed("no list '{}' is defined above this", name)
          .at(reference.place)
          .with_hint(suggestion(name, known));
    }
    for (Spec& spec : specs) spec = parse_spec(sign + spec.str(), spec.place);
    return specs;
  }

  const SpecList& defined(const std::string& name, size_t index) const {
    if (const auto known = expanded_.find({name, index}); known != expanded_.end()) return known->second;
    const YamlValue* when = definitions_[index].find("when");
    const bool counts = when == nullptr || spack_condition_holds(when->string(), when->place, host_);
    return expanded_[{name, index}] = counts ? expand(definitions_[index].at(name), index) : SpecList();
  }

  const Host& host_;
  std::vector<YamlValue> definitions_;
  mutable std::map<std::pair<std::string, size_t>, SpecList> expanded_;
};

Definitions definitions_in(const YamlValue& environment, const fs::path& file, const Host& host) {
  Definitions definitions(host);
  if (const YamlValue* includes = environment.find("include")) {
    for (const YamlValue& include : includes->items()) {
      const fs::path path = file.parent_path() / include.scalar;
      if (fs::is_regular_file(path)) definitions.add_those_in(YamlValue::parse(read_file(path), path));
    }
  }
  definitions.add_those_in(environment);
  return definitions;
}

/// These would change what is built, and cairn has no counterpart that it could use unasked.
void refuse_unsupported(const YamlValue& section) {
  const StringMap remedies = {{"develop", "give each checkout with --source NAME=DIR"},
                              {"include_concrete", "list the specs of those environments here"},
                              {"override", "move those settings into the specs, or into [partitions] of a stack file"}};
  for (const auto& [key, remedy] : remedies) {
    const YamlValue* value = section.find(key);
    if (value == nullptr || value->children.empty()) continue;
    throw failure("cairn does not support '{}' in a Spack environment", key).at(value->place).with_hint(remedy);
  }
}

void read_concretizer(const YamlValue& environment, StackFile& file) {
  const YamlValue* before_0_18 = environment.find("concretization");
  if (before_0_18 && lower(before_0_18->string()) == "separately") file.unify = Unify::none;
  const YamlValue* concretizer = environment.find("concretizer");
  if (concretizer == nullptr) return;
  if (const YamlValue* unify = concretizer->find("unify")) file.unify = parse_unify(unify->string(), unify->place);
  if (const YamlValue* reuse = concretizer->find("reuse")) file.fresh = lower(reuse->scalar) == "false";
}

}  // namespace

StackFile parse_spack_environment(std::string_view text, const fs::path& file, const Host& host) {
  const YamlValue document = YamlValue::parse(text, file);
  const YamlValue* environment = document.find("spack");
  if (environment == nullptr) {
    throw malformed("this is not a Spack environment, which starts with 'spack:'")
        .at({file})
        .with_hint("packages.yaml and compilers.yaml go to --config");
  }
  refuse_unsupported(*environment);
  const Definitions definitions = definitions_in(*environment, file, host);

  StackFile result;
  read_concretizer(*environment, result);
  const YamlValue* specs = environment->find("specs");
  for (const YamlValue& item : specs ? specs->items() : std::vector<YamlValue>()) {
    const YamlValue* group = item.shape == YamlValue::Shape::mapping ? item.find("group") : nullptr;
    if (group) refuse_unsupported(item);
    for (Spec& spec : definitions.expand(group ? item.at("specs") : item))
      result.entries.push_back({.spec = std::move(spec), .group = group ? group->string() : ""});
  }
  if (result.entries.empty()) throw malformed("the Spack environment lists no specs").at({file});
  return result;
}

}  // namespace cairn
