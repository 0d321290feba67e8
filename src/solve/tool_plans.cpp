#include "solve/tool_plans.hpp"

#include <map>

#include "solve/solve.hpp"

namespace cairn {

std::vector<Plan> plans_for_tools(const Plan& plan, const Catalog& catalog, const Site& site) {
  std::map<std::string, Tool> tools;
  for (const Node& node : plan.nodes) {
    if (node.action == Action::external) continue;
    for (const Tool& tool : tools_needed(node.instructions.build)) tools.emplace(tool.str(), tool);
  }

  std::vector<Plan> plans;
  for (const auto& [name, tool] : tools) {
    const Recipe* supplier = catalog.supplier(tool.program);
    if (!supplier) continue;
    Request request{
        .specs = {{{.name = supplier->name}}}, .fresh = true, .host_has = [](const Tool&) { return false; }};
    for (const VersionSet& versions : tool.versions) request.specs.push_back({{supplier->name, versions}});
    auto result = solve(request, catalog, site);
    if (Plan* solved = std::get_if<Plan>(&result)) plans.push_back(std::move(*solved));
  }
  return plans;
}

}  // namespace cairn
