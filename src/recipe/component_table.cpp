#include "recipe/component_table.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "recipe/assumption.hpp"

namespace cairn {
namespace {

constexpr const char* component_page_head = R"(# Components

`cairn recipe table` writes this page from the recipes. A version is tested once cairn has built it to the end and its
audit has passed; that says nothing of how it runs on a GPU. The figures are measured for one GPU target, and a blank
means that there is no measurement. Memory is that of the largest single compile or link.

| package | version | state | CPU time | memory | build tree | installed |
|---|---|---|--:|--:|--:|--:|
)";

std::string megabyte_cell(double megabytes) {
  return megabytes > 0 ? format_size(static_cast<Bytes>(megabytes * mebibyte)) : "";
}

std::string component_row(const Recipe& recipe, const VersionRule& rule, const Spec& assumed) {
  // Figures for an untested version are another version's, which serve only for estimates.
  const Cost cost = rule.is_wholly_untested() ? Cost{} : resolve_assuming(recipe, rule.version, assumed).cost;
  const std::string variants = PackageSpec{.variants = assumed.root.variants}.str();
  return fmt::format("| {} | {}{} | {} | {} | {} | {} | {} |\n", recipe.name, rule.version.str(),
                     variants.empty() ? "" : " `" + variants + "`",
                     recipe.external_only ? "external only" : replace_all(describe_testing(rule), "~", "\\~"),
                     cost.cpu_seconds > 0 ? format_duration(cost.cpu_seconds) : "",
                     megabyte_cell(std::max(cost.compile_mb, cost.link_mb)), megabyte_cell(cost.stage_mb),
                     megabyte_cell(cost.install_mb));
}

/// One row, or one for each choice of variants that has figures of its own.
std::string component_rows(const Recipe& recipe, const VersionRule& rule) {
  std::string rows;
  bool covers_defaults = false;
  for (const CaseRule& other : recipe.cases) {
    const PackageSpec& when = other.when.root;
    if (!other.table.find("cost") || when.variants.empty() || !when.versions.contains(rule.version)) continue;
    rows += component_row(recipe, rule, other.when);
    covers_defaults |= std::ranges::all_of(
        when.variants, [&](const auto& entry) { return recipe.find_variant(entry.first)->defaults == entry.second; });
  }
  return covers_defaults ? rows : component_row(recipe, rule, {}) + rows;
}

}  // namespace

std::string component_table(const Catalog& catalog) {
  std::string page = component_page_head;
  for (const std::string& name : catalog.names()) {
    const Recipe& recipe = catalog.at(name);
    for (const VersionRule& rule : recipe.versions) page += component_rows(recipe, rule);
  }
  return page;
}

}  // namespace cairn
