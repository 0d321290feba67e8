#include <algorithm>

#include "recipe/condition.hpp"
#include "recipe/instruction_tables.hpp"
#include "recipe/recipe_reader.hpp"

namespace cairn {
namespace {

void read_feature(const TomlValue& table, FeatureRule& feature) {
  feature.place = table.place();
  table.read("description", feature.description);
  if (const TomlValue* available = table.find("available")) feature.available = read_condition(*available);
  table.read("reason", feature.reason);
  table.read("on", feature.on);
  table.read("off", feature.off);
  read_proofs(table, feature.proofs);
}

void read_boolean_variant(const TomlValue& table, VariantRule& variant) {
  table.allow_only({"default", "values", "description", "when", "sticky", "available", "reason", "on", "off", "proof"});
  bool on = false;
  table.read("default", on);
  variant.defaults = {on ? "true" : "false"};
  read_feature(table, variant.features.emplace_back(FeatureRule{.value = "true"}));
}

FeatureRule& listed_feature(VariantRule& variant, const std::string& value, const Place& place) {
  const auto found = std::ranges::find(variant.features, value, &FeatureRule::value);
  if (found != variant.features.end()) return *found;
  throw malformed("'{}' is not among the values of the variant '{}'", value, variant.name)
      .at(place)
      .with_hint("its values are " + join(variant.values(), ", "));
}

void read_variant_defaults(const TomlValue& table, VariantRule& variant) {
  const bool multi = variant.kind == VariantRule::Kind::multi;
  if (multi && !table.find("default")) return;
  const TomlValue& given = table.at("default");
  for (const std::string& value : given.is_list() ? given.strings() : split(given.string(), ", ")) {
    if (!multi || value != "none") variant.defaults.insert(listed_feature(variant, value, given.place()).value);
  }
  if (!multi && variant.defaults.size() != 1) {
    throw malformed("the variant '{}' needs exactly one default", variant.name)
        .at(given.place())
        .with_hint("multi = true lets several values hold at once");
  }
}

void read_valued_variant(const TomlValue& table, VariantRule& variant) {
  table.allow_only({"default", "values", "multi", "description", "when", "sticky", "value"});
  bool multi = false;
  table.read("multi", multi);
  variant.kind = multi ? VariantRule::Kind::multi : VariantRule::Kind::single;
  const TomlValue& values = table.at("values");
  for (const TomlValue& value : values.list()) {
    if (std::ranges::count(variant.features, value.string(), &FeatureRule::value) > 0) {
      throw malformed("the value '{}' is listed twice", value.string()).at(value.place());
    }
    variant.features.push_back({.value = value.string(), .place = value.place()});
  }
  if (variant.features.empty()) throw malformed("the variant '{}' has no values", variant.name).at(values.place());
  for (const TomlValue& details : table.entries_at("value")) {
    details.allow_only({"description", "available", "reason", "on", "off", "proof"});
    read_feature(details, listed_feature(variant, details.key(), details.place()));
  }
  read_variant_defaults(table, variant);
}

}  // namespace

VariantRule read_variant(const TomlValue& table) {
  VariantRule variant{.name = variant_key(table.key()), .when = read_when(table), .place = table.place()};
  if (!parse_spec(variant.name + "=x", table.place()).root.variants.contains(variant.name)) {
    throw malformed("a variant cannot be called '{}', which means something else in a spec", table.key())
        .at(table.place());
  }
  table.read("description", variant.description);
  table.read("sticky", variant.sticky);
  if (table.find("values") || table.find("multi")) {
    read_valued_variant(table, variant);
  } else {
    read_boolean_variant(table, variant);
  }
  return variant;
}

}  // namespace cairn
