#include <algorithm>

#include "site/declarations.hpp"
#include "site/spack_file.hpp"
#include "site/spack_schema.hpp"
#include "site/spack_specs.hpp"

namespace cairn {
namespace {

using RuleKind = PolicyRule::Kind;

/// Spack 1.x chooses a package's compilers on a line for each language, and they make sense here only together.
std::vector<YamlValue> with_languages_joined(const YamlValue& list) {
  std::vector<YamlValue> items;
  std::optional<size_t> languages;
  for (const YamlValue& item : list.items()) {
    const YamlValue* when = item.shape == YamlValue::Shape::mapping && item.find("spec") ? item.find("when") : nullptr;
    if (!when || !any_glob_matches({"%c", "%cxx", "%fortran"}, when->string())) {
      items.push_back(item);
    } else if (languages) {
      items[*languages].scalar += " " + item.at("spec").string();
    } else {
      languages = items.size();
      items.push_back(item.at("spec"));
    }
  }
  return items;
}

class SpackPackageReader {
 public:
  SpackPackageReader(const YamlValue& package, SpackFile& file)
      : name_(lower(package.key)), file_(file), policy_(file.site.packages[name_]) {}

  void read(const YamlValue& package) {
    if (package.overrides) policy_ = {};
    if (package.repeats) {
      policy_.refusals.push_back(failure("'{}' appears twice in one mapping", package.key)
                                     .at(package.place)
                                     .with_hint("join the two; Spack reads only one of them"));
    }
    for (const YamlValue& entry : package.entries()) {
      try {
        read_entry(entry);
      } catch (const Error& error) {
        policy_.refusals.push_back(error.at(entry.place));
      }
    }
  }

 private:
  void read_entry(const YamlValue& entry) {
    static const StringMap preference_sigils = {
        {"variants", ""}, {"version", "@"}, {"compiler", "%"}, {"target", "target="}};
    if (entry.key == "externals" || entry.key == "paths" || entry.key == "modules") {
      read_externals(entry);
    } else if (entry.key == "buildable") {
      policy_.buildable = entry.boolean();
      policy_.buildable_place = entry.place;
    } else if (entry.key == "require" || entry.key == "conflict" || entry.key == "prefer") {
      read_rules(entry);
    } else if (preference_sigils.contains(entry.key)) {
      read_preferences(entry, preference_sigils.at(entry.key));
    } else if (entry.key == "providers") {
      read_providers(entry);
    } else {
      file_.ignore(entry.place, fmt::format("'{}' of {}", entry.key, name_));
    }
  }

  void read_externals(const YamlValue& list) {
    std::vector<External> externals;
    if (list.overrides) policy_.externals.clear();
    for (const YamlValue& item : list.key == "externals" ? list.items() : list.entries()) {
      try {
        if (auto external = list.key == "externals" ? listed_external(item) : mapped_external(item, list.key)) {
          externals.push_back(std::move(*external));
        }
      } catch (const Error& error) {
        policy_.unread_externals.push_back(error.at(item.place));
      }
    }
    prepend(policy_.externals, externals);
  }

  /// It may be of another package, as under a virtual one. The recipes will tell whether that is in order.
  std::optional<External> described_external(const std::string& text, const Place& place) const {
    std::optional<Spec> spec = spack_description(text, place);
    if (!spec) return std::nullopt;
    if (spec->root.name.empty()) spec->root.name = name_;
    return declared_external(spec->root.name, *spec, {});
  }

  std::optional<External> listed_external(const YamlValue& entry) {
    check_spack_external(entry);
    std::optional<External> external = described_external(entry.at("spec").string(), entry.at("spec").place);
    if (!external) return std::nullopt;
    external->modules = file_.modules_of(entry);
    external->prefix = file_.path(external->modules.empty() ? &entry.at("prefix") : entry.find("prefix"));
    if (const YamlValue* attributes = entry.find("extra_attributes")) {
      external->environment = file_.environment_of(*attributes);
      read_compiler_external(*external, *attributes, file_);
    }
    return external;
  }

  /// Up to 0.15, Spack mapped each spec to a path or to a module.
  std::optional<External> mapped_external(const YamlValue& entry, const std::string& kind) const {
    std::optional<External> external = described_external(entry.key, entry.place);
    if (external && kind == "paths") external->prefix = file_.path(&entry);
    if (external && kind == "modules") external->modules = {entry.string()};
    return external;
  }

  std::optional<Spec> constraint(const YamlValue& value, const std::string& sigil = {}) const {
    std::optional<Spec> spec = spack_constraint(sigil + value.string(), value.place, file_.site);
    if (spec && spec->root.name == name_) spec->root.name.clear();
    return spec;
  }

  /// A preference yields to anything, so one that cannot be read or met stops nothing.
  void read_preferences(const YamlValue& list, const std::string& sigil) {
    std::vector<Spec> specs;
    for (const YamlValue& item : list.items()) {
      try {
        const std::optional<Spec> spec = constraint(item, sigil);
        if (!spec) throw failure("cairn does not build for it");
        specs.push_back(*spec);
      } catch (const Error& error) {
        file_.ignore(item.place, fmt::format("a preference of {}, because {}", name_, lines_of(error.what()).front()));
      }
    }
    prepend(policy_.prefer, specs);
  }

  /// Nothing if it has no bearing on any plan here.
  std::optional<PolicyRule> rule_from(const YamlValue& item, RuleKind kind) const {
    PolicyRule rule{.kind = kind, .place = item.place};
    std::vector<YamlValue> choices = {item};
    if (item.shape == YamlValue::Shape::mapping) {
      if (item.find("one_of") && kind == RuleKind::any_of) rule.kind = RuleKind::one_of;
      choices = followed_by(item.items_at("one_of"), item.items_at("any_of"));
      if (choices.empty()) choices = {item.at("spec")};
      if (const YamlValue* message = item.find("message")) rule.message = message->string();
      const std::optional<Spec> when = item.find("when") ? constraint(item.at("when")) : Spec{};
      if (!when) return std::nullopt;
      rule.when = *when;
    }
    for (const YamlValue& choice : choices) {
      if (const std::optional<Spec> spec = constraint(choice)) rule.choices.push_back(*spec);
    }
    if (!rule.choices.empty()) return rule;
    if (kind != RuleKind::any_of) return std::nullopt;
    throw failure("the site requires '{}' of {}, and cairn does not build for that", choices.front().string(), name_)
        .at(choices.front().place)
        .with_hint("'cairn targets --known' lists the CPU targets");
  }

  void read_rules(const YamlValue& list) {
    const RuleKind kind = list.key == "require"  ? RuleKind::any_of
                          : list.key == "prefer" ? RuleKind::preferably
                                                 : RuleKind::none_of;
    if (list.overrides) discard_earlier(kind);
    PackagePolicy added;
    for (const YamlValue& item : with_languages_joined(list)) {
      if (const std::optional<PolicyRule> rule = rule_from(item, kind)) add_rule(*rule, added);
    }
    prepend(policy_.require, added.require);
    prepend(policy_.prefer, added.prefer);
    prepend(policy_.providers, added.providers);
    prepend(policy_.rules, added.rules);
  }

  void discard_earlier(RuleKind kind) {
    if (kind == RuleKind::any_of) policy_.require.clear();
    if (kind == RuleKind::preferably) policy_.prefer.clear();
    std::erase_if(policy_.rules, [&](const PolicyRule& rule) {
      return !rule.binds_all && kind == (rule.kind == RuleKind::one_of ? RuleKind::any_of : rule.kind);
    });
  }

  void add_rule(const PolicyRule& rule, PackagePolicy& policy) const {
    if (rule.kind == RuleKind::none_of) return policy.rules.push_back(rule);
    const bool is_conditional = !rule.when.str().empty();
    const bool is_binding = rule.kind != RuleKind::preferably;
    if (!is_conditional && is_binding && rule.choices.size() == 1 && rule.message.empty()) {
      return policy.require.push_back(rule.choices.front());
    }
    if (is_conditional || is_binding) policy.rules.push_back(rule);
    for (const Spec& choice : rule.choices) {
      if (!is_conditional) policy.prefer.push_back(choice);
      if (!is_conditional && !choice.root.name.empty()) policy.providers.push_back(choice.root.name);
      if (is_conditional && !choice.root.amdgpu_target.empty())
        policy.prefer.push_back(gpu_targets_in(choice, rule.when));
    }
  }

  /// GPU targets are settled before any condition is. One on variants, such as `+rocm`, only says where they matter.
  Spec gpu_targets_in(const Spec& choice, Spec when) const {
    when.root.variants.clear();
    if (when.str().empty()) return {.root = {.amdgpu_target = choice.root.amdgpu_target}, .place = choice.place};
    throw failure("cairn cannot make the amdgpu_target of {} depend on '{}'", name_, when.str())
        .at(choice.place)
        .with_hint("give amdgpu_target in the request, or without a condition");
  }

  void read_providers(const YamlValue& providers) {
    for (const YamlValue& list : providers.entries()) {
      Strings names;
      // The rest of a provider's spec is for its own entry to say.
      for (const YamlValue& provider : list.items())
        append(names, split(lower(provider.string()).substr(0, provider.string().find_first_of("@+~%^ ")), ","));
      prepend(file_.site.packages[lower(list.key)].providers, names);
    }
  }

  std::string name_;
  SpackFile& file_;
  PackagePolicy& policy_;
};

}  // namespace

void read_spack_package(const YamlValue& package, SpackFile& file) { SpackPackageReader(package, file).read(package); }

}  // namespace cairn
