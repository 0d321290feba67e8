#include "recipe/overview.hpp"

#include <algorithm>
#include <set>

namespace cairn {
namespace {

using OverviewRows = std::vector<std::pair<std::string, std::string>>;

std::string remarks(Strings parts) {
  std::erase(parts, "");
  return join(parts, "; ");
}

std::string introduced(const std::string& words, const std::string& text) {
  return text.empty() ? "" : words + " " + text;
}

std::string overview_section(const std::string& title, const OverviewRows& rows) {
  return rows.empty() ? "" : "\n" + title + ":\n" + aligned_pairs(rows, "  ");
}

std::string availability_remark(const FeatureRule& feature) {
  if (!feature.available) return "";
  return "only with " + feature.available->str() + (feature.reason.empty() ? "" : " (" + feature.reason + ")");
}

OverviewRows variant_overview_rows(const Recipe& recipe) {
  OverviewRows rows;
  for (const VariantRule& variant : recipe.variants) {
    const std::string when = introduced("when", variant.when.str());
    if (variant.kind == VariantRule::Kind::boolean) {
      rows.emplace_back((variant.defaults.contains("true") ? "+" : "~") + variant.name,
                        remarks({variant.description, when, availability_remark(variant.features.front())}));
      continue;
    }
    const std::string choice = variant.kind == VariantRule::Kind::multi ? "any of" : "one of";
    rows.emplace_back(variant.name + "=" + (variant.defaults.empty() ? "none" : join(variant.defaults, ",")),
                      remarks({variant.description, introduced(choice, join(variant.values(), ", ")), when}));
    for (const FeatureRule& feature : variant.features) {
      const std::string details = remarks({feature.description, availability_remark(feature)});
      if (!details.empty()) rows.emplace_back("  " + feature.value, details);
    }
  }
  return rows;
}

OverviewRows dependency_overview_rows(const Recipe& recipe) {
  OverviewRows rows;
  for (const DependencyRule& rule : recipe.dependencies) {
    if (rule.place.file != recipe.place.file) continue;  // A release's pin.
    std::string kind = rule.kind == DependencyRule::Kind::link ? "" : "only to " + name_of(rule.kind);
    if (rule.of_external) kind = "of an external copy, if the site has it too";
    rows.emplace_back(rule.spec.str(), remarks({introduced("when", rule.when.str()), kind,
                                                rule.optional ? "left out while untested" : "", rule.reason}));
  }
  return rows;
}

OverviewRows pin_overview_rows(const Recipe& recipe) {
  constexpr size_t line_width = 100;
  OverviewRows rows;
  for (const VersionRule& release : recipe.versions) {
    std::set<std::string> pins;
    for (const DependencyRule& rule : recipe.dependencies) {
      if (rule.place.file != recipe.place.file && rule.place.file == release.place.file) pins.insert(rule.spec.str());
    }
    if (!pins.empty()) rows.emplace_back(release.version.str(), "");
    for (const std::string& pin : pins) {
      if (rows.back().second.size() + pin.size() > line_width) rows.emplace_back();
      rows.back().second += (rows.back().second.empty() ? "" : " ") + pin;
    }
  }
  return rows;
}

OverviewRows restriction_overview_rows(const std::vector<ConflictRule>& rules) {
  OverviewRows rows;
  for (const ConflictRule& rule : rules) {
    rows.emplace_back(rule.spec.str(), remarks({introduced("when", rule.when.str()), rule.reason}));
  }
  return rows;
}

OverviewRows local_overview_rows(const Recipe& recipe) {
  OverviewRows rows;
  for (const VersionRule& rule : recipe.versions) {
    if (rule.is_local) rows.emplace_back("version " + rule.version.str(), rule.place.str());
  }
  for (const LocalFix& fix : recipe.local_fixes) {
    rows.emplace_back(fix.str() + introduced(" when", fix.when.str()), fix.place.str());
  }
  return rows;
}

OverviewRows fact_overview_rows(const Recipe& recipe) {
  Strings provides;
  for (const ProvidesRule& rule : recipe.provides) {
    provides.push_back(rule.spec.str() + introduced(" when", rule.when.str()));
  }
  OverviewRows rows = {{"license", recipe.common.license},
                       {"homepage", recipe.homepage},
                       {"recipe", recipe.place.file},
                       {"in Spack", join(recipe.spack.names, ", ")},
                       {"provides", join(provides, ", ")},
                       {"programs", join(recipe.common.programs, ", ")},
                       {"GPU code", recipe.common.device_code ? "built for amdgpu_target" : ""},
                       {"notice", join(split(recipe.common.notice, "\n"), " ")}};
  std::erase_if(rows, [](const auto& row) { return row.second.empty(); });
  return rows;
}

Json restrictions_json(const std::vector<ConflictRule>& rules) {
  Json list = Json::array();
  for (const ConflictRule& rule : rules) {
    list.push_back({{"spec", rule.spec.str()}, {"when", rule.when.str()}, {"reason", rule.reason}});
  }
  return list;
}

}  // namespace

std::string aligned_pairs(const OverviewRows& rows, std::string_view indent) {
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string text;
  for (const auto& [first, second] : rows) {
    text.append(indent).append(second.empty() ? first : fmt::format("{:{}}  {}", first, width, second)).append("\n");
  }
  return text;
}

std::string overview_text(const Recipe& recipe) {
  OverviewRows versions;
  for (const VersionRule& rule : recipe.versions) {
    const std::string state = rule.untested.empty() ? "" : "untested" + introduced(" with", rule.untested_when());
    versions.emplace_back(rule.version.str(), recipe.external_only ? "external only" : state);
  }
  return recipe.name + ": " + recipe.common.summary + "\n" + aligned_pairs(fact_overview_rows(recipe), "  ") +
         overview_section("Versions", versions) +
         overview_section("Changed by this site", local_overview_rows(recipe)) +
         overview_section("Variants, with their defaults", variant_overview_rows(recipe)) +
         overview_section("Depends on", dependency_overview_rows(recipe)) +
         overview_section("Pinned by each release", pin_overview_rows(recipe)) +
         overview_section("Conflicts with", restriction_overview_rows(recipe.conflicts)) +
         overview_section("Requires", restriction_overview_rows(recipe.requirements));
}

Json overview_json(const Recipe& recipe) {
  Json json = {{"name", recipe.name},
               {"summary", recipe.common.summary},
               {"license", recipe.common.license},
               {"homepage", recipe.homepage},
               {"recipe", recipe.place.file},
               {"device_code", recipe.common.device_code},
               {"external_only", recipe.external_only},
               {"programs", recipe.common.programs}};
  for (const char* list : {"versions", "variants", "depends", "provides", "local"}) json[list] = Json::array();
  for (const auto& [change, place] : local_overview_rows(recipe))
    json["local"].push_back({{"change", change}, {"place", place}});
  for (const VersionRule& rule : recipe.versions) {
    json["versions"].push_back({{"version", rule.version.str()},
                                {"untested", rule.is_wholly_untested()},
                                {"untested_when", rule.untested_when()}});
  }
  for (const VariantRule& variant : recipe.variants) {
    json["variants"].push_back({{"name", variant.name},
                                {"default", variant.defaults},
                                {"values", variant.values()},
                                {"multi", variant.kind == VariantRule::Kind::multi},
                                {"description", variant.description},
                                {"when", variant.when.str()}});
  }
  for (const DependencyRule& rule : recipe.dependencies) {
    json["depends"].push_back({{"spec", rule.spec.str()}, {"when", rule.when.str()}, {"kind", name_of(rule.kind)}});
  }
  for (const ProvidesRule& rule : recipe.provides)
    json["provides"].push_back({{"spec", rule.spec.str()}, {"when", rule.when.str()}});
  json["conflicts"] = restrictions_json(recipe.conflicts);
  json["requires"] = restrictions_json(recipe.requirements);
  return json;
}

}  // namespace cairn
