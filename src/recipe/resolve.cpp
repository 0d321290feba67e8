#include "recipe/resolve.hpp"

#include <algorithm>

#include "recipe/instruction_tables.hpp"
#include "recipe/instructions_json.hpp"
#include "recipe/placeholder_names.hpp"

namespace cairn {
namespace {

void turn_feature_on(const VariantRule& variant, const FeatureRule& feature, Instructions& instructions) {
  const std::string label = variant.label(feature);
  instructions.build.args.insert(instructions.build.args.end(), feature.on.begin(), feature.on.end());
  instructions.capabilities[label] = feature.description;
  for (Proof proof : feature.proofs) {
    proof.feature = label;
    instructions.proofs.push_back(std::move(proof));
  }
}

void turn_feature_off(const VariantRule& variant, const FeatureRule& feature, Instructions& instructions) {
  instructions.build.args.insert(instructions.build.args.end(), feature.off.begin(), feature.off.end());
  for (Proof proof : feature.proofs) {
    if (!proof.exclusive) continue;
    proof.absent = !proof.absent;
    proof.feature =
        variant.kind == VariantRule::Kind::boolean ? "~" + variant.name : variant.name + "!=" + feature.value;
    instructions.proofs.push_back(std::move(proof));
  }
}

void apply_variant(const VariantRule& variant, const Values& values, Instructions& instructions) {
  for (const FeatureRule& feature : variant.features) {
    if (values.contains(feature.value)) {
      turn_feature_on(variant, feature, instructions);
    } else {
      turn_feature_off(variant, feature, instructions);
    }
  }
}

void apply_local_fix(const Recipe& recipe, const LocalFix& fix, Instructions& instructions) {
  Build& build = instructions.build;
  const bool has_source = build.system != BuildSystem::merge && build.system != BuildSystem::bundle;
  if (fix.argument ? !build.compiles() : !has_source) {
    throw failure("{} has the build system '{}', which has no use for the {}", recipe.name, name_of(build.system),
                  fix.str())
        .at(fix.place)
        .with_hint("give it to the package that builds the files; 'cairn plan' shows them all");
  }
  if (fix.argument) {
    build.args.push_back(fix.argument->string());
  } else {
    build.patches.push_back(fix.patch_name());
  }
  instructions.local.push_back(fix.str());
}

void refuse_keys_of_other_systems(const Recipe& recipe, const Build& build) {
  const auto refuse = [&](const char* key, BuildSystem system) {
    if (build.system == system) return;
    throw malformed("{} has the build system '{}', but build.{} is for '{}'", recipe.name, name_of(build.system), key,
                    name_of(system))
        .at(recipe.place)
        .with_hint("remove the key; build.precompile works with any system");
  };
  if (!build.unity.empty()) refuse("unity", BuildSystem::cmake);
  if (!build.compile_ahead.empty()) refuse("compile_ahead", BuildSystem::cmake);
  if (build.bypass_libtool) refuse("bypass_libtool", BuildSystem::autotools);
}

bool has_assumed_variants(const Variants& chosen, const Variants& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& entry) {
    const auto values = chosen.find(entry.first);
    if (values == chosen.end()) return false;
    return entry.second == Values{"none"} ? values->second.empty() || values->second == entry.second
                                          : std::ranges::includes(values->second, entry.second);
  });
}

/// The part of a condition that only a plan can decide.
std::string beyond_version_and_variants(Spec condition) {
  condition.root.versions = {};
  condition.root.variants.clear();
  return condition.str();
}

}  // namespace

Instructions resolve(const Recipe& recipe, const Version& version, const Variants& variants,
                     const ConditionTest& holds) {
  Instructions instructions = recipe.common;
  if (const VersionRule* rule = recipe.find_version(version)) {
    instructions.sources = rule->sources;
    if (rule->is_local) instructions.local.push_back("version " + version.str());
    for (const auto& [resource, when] : rule->resources) {
      if (holds(when)) set_resource(instructions.resources, resource);
    }
  }
  for (const CaseRule& rule : recipe.cases) {
    if (holds(rule.when)) merge_instructions(rule.table, instructions);
  }
  for (const VariantRule& variant : recipe.variants) {
    const auto values = variants.find(variant.name);
    if (values != variants.end()) apply_variant(variant, values->second, instructions);
  }
  // They come last, since the last of two options wins.
  for (const LocalFix& fix : recipe.local_fixes) {
    if (holds(fix.when)) apply_local_fix(recipe, fix, instructions);
  }
  refuse_keys_of_other_systems(recipe, instructions.build);
  for (auto& [path, script] : instructions.stack.scripts) script = script_text(recipe, script);
  for (Proof& proof : instructions.proofs) {
    for (std::string& word : proof.command) word = script_text(recipe, word);
  }
  for (const std::string& name : files_named_by(instructions))
    instructions.files[name] = recipe.file(name, recipe.place);
  return instructions;
}

Instructions resolve_assuming(const Recipe& recipe, const Version& version, const Spec& assumed) {
  Variants variants = assumed.root.variants;
  for (const VariantRule& variant : recipe.variants) {
    if (variant.when.root.versions.contains(version)) variants.emplace(variant.name, variant.defaults);
  }
  return resolve(recipe, version, variants, [&](const Spec& when) {
    const std::string rest = beyond_version_and_variants(when);
    return when.root.versions.contains(version) && has_assumed_variants(variants, when.root.variants) &&
           (rest.empty() || rest == beyond_version_and_variants(assumed));
  });
}

}  // namespace cairn
