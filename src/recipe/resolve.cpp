#include "recipe/resolve.hpp"

#include "recipe/instruction_tables.hpp"
#include "recipe/instructions_json.hpp"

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

}  // namespace

Instructions resolve(const Recipe& recipe, const Version& version, const Variants& variants,
                     const ConditionTest& holds) {
  Instructions instructions = recipe.common;
  if (const VersionRule* rule = recipe.find_version(version)) instructions.sources = rule->sources;
  for (const CaseRule& rule : recipe.cases) {
    if (holds(rule.when)) merge_instructions(rule.table, instructions);
  }
  for (const VariantRule& variant : recipe.variants) {
    const auto values = variants.find(variant.name);
    if (values != variants.end()) apply_variant(variant, values->second, instructions);
  }
  for (const std::string& name : files_named_by(instructions)) {
    std::optional<std::string> content = recipe.files(name);
    if (!content) throw malformed("there is no file '{}' beside the recipe", name).at(recipe.place);
    instructions.files[name] = std::move(*content);
  }
  return instructions;
}

}  // namespace cairn
