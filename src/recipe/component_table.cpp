#include "recipe/component_table.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "recipe/resolve.hpp"

namespace cairn {
namespace {

constexpr const char* component_page = R"(# Components

`cairn recipe table` writes this page from the recipes. A version is tested once cairn has built it to the end and its
audit has passed; that says nothing about how it runs on a GPU.

## Run

The self-checks of these versions have given right results on these GPUs. A [virtual GPU](virtual-gpu.md) is not
hardware. All other versions have only been built, or hold nothing that runs on a GPU.

| package | version | ran on |
|---|---|---|
{}
## Tested

The figures were measured for one GPU target, with the package's costliest tested version. Memory is that of the
largest single compile or link. A blank means that there is no measurement.

| package | tested versions | CPU time | memory | build tree | installed |
|---|---|--:|--:|--:|--:|
{}
## Untested

`cairn install` builds these only with `--untested`.

| release | untested versions |
|---|---|
{}
These are never built, and come from the site: {}.
)";

std::string megabyte_cell(double megabytes) {
  return megabytes > 0 ? format_size(static_cast<Bytes>(megabytes * mebibyte)) : "";
}

std::string tested_row(const Recipe& recipe) {
  Strings versions;
  Cost cost;
  for (const VersionRule& rule : recipe.versions) {
    if (rule.is_wholly_untested()) continue;
    versions.push_back(rule.version.str() + (rule.untested.empty() ? "" : " (not `" + rule.untested_when() + "`)"));
    const Cost own = resolve_assuming(recipe, rule.version).cost;
    if (versions.size() == 1 || own.cpu_seconds > cost.cpu_seconds) cost = own;
  }
  if (versions.empty()) return "";
  return fmt::format("| {} | {} | {} | {} | {} | {} |\n", recipe.name, join(versions, ", "),
                     cost.cpu_seconds > 0 ? format_duration(cost.cpu_seconds) : "",
                     megabyte_cell(std::max(cost.compile_mb, cost.link_mb)), megabyte_cell(cost.stage_mb),
                     megabyte_cell(cost.install_mb));
}

}  // namespace

std::string component_table(const Catalog& catalog) {
  std::string run;
  std::string tested;
  Strings externals;
  std::map<std::string, Strings> untested;
  std::map<std::string, size_t> sizes;
  for (const std::string& name : catalog.names()) {
    const Recipe& recipe = catalog.at(name);
    if (recipe.external_only) {
      externals.push_back(name);
      continue;
    }
    tested += tested_row(recipe);
    for (const VersionRule& rule : recipe.versions) {
      ++sizes[rule.release];
      if (!rule.ran_on.empty())
        run += fmt::format("| {} | {} | {} |\n", name, rule.version.str(), join(rule.ran_on, ", "));
      if (rule.is_wholly_untested()) untested[rule.release].push_back(name + " " + rule.version.str());
    }
  }
  std::string rows;
  for (auto entry = untested.rbegin(); entry != untested.rend(); ++entry) {
    const auto& [release, versions] = *entry;
    const bool whole = !release.empty() && versions.size() == sizes[release];
    rows += fmt::format("| {} | {} |\n", release.empty() ? "other packages" : release,
                        whole ? fmt::format("all {} packages", versions.size()) : join(versions, ", "));
  }
  return fmt::format(component_page, run, tested, rows, externals.empty() ? "none" : join(externals, ", "));
}

}  // namespace cairn
