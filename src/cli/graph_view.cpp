#include "cli/graph_view.hpp"

#include <algorithm>
#include <map>

#include "base/embedded.hpp"
#include "plan/description.hpp"
#include "plan/part_names.hpp"
#include "schedule/build_cost.hpp"
#include "store/store.hpp"

namespace cairn {
namespace {

std::string proof_statement(const Proof& proof) {
  Strings words = {proof.file.empty() ? (proof.load.empty() ? shell_line(proof.command) : proof.load) : proof.file};
  for (const auto& [verb, object] : {std::pair("contains", proof.contains),
                                     {"has the symbol", proof.symbol},
                                     {"needs", proof.needs},
                                     {"prints", proof.prints}}) {
    if (!object.empty()) words.insert(words.end(), {verb, object});
  }
  if (words.size() == 1) words.emplace_back(!proof.file.empty() ? "exists" : proof.load.empty() ? "succeeds" : "loads");
  return (proof.absent ? "not: " : "") + join(words, " ");
}

/// What its own build took, if it is installed; otherwise what is expected.
std::string build_time_text(Node node, const Store& store, const Site& site) {
  if (node.action == Action::external) return "";
  const auto seconds = read_unless_damaged(evidence_file_of(store.prefix_of(node)), [](const Json& evidence) {
    return evidence.at("build").at("cost").at("cpu_seconds").get<double>();
  });
  if (seconds) return format_duration(*seconds) + " of CPU, measured";
  node.action = Action::build;
  const double expected = expected_cost(node, site).cpu_seconds;
  return expected > 0 ? "about " + format_duration(expected) + " of CPU" : "not measured";
}

Json verdict_data(const ImpactItem& item) {
  Json evidence = Json::array();
  for (const Evidence& piece : item.evidence) {
    evidence.push_back({{"level", name_of(piece.level)}, {"measured", piece.measured}, {"text", piece.text}});
  }
  return {{"verdict", name_of(item.verdict)}, {"rebuild", item.rebuild}, {"lost", item.lost}, {"evidence", evidence}};
}

/// The shortest way to each package from each root that needs it. If the root needs it to run, the way shows that.
std::map<std::string, Json> reasons_in(const Plan& plan) {
  Plan whole{.nodes = plan.nodes};
  Plan lasting = whole;
  for (Node& node : lasting.nodes)
    std::erase_if(node.edges, [](const Edge& edge) { return edge.kind == Edge::Kind::build; });

  std::map<std::string, Json> reasons;
  for (const Node& node : plan.nodes) {
    Json& list = reasons[node.name] = Json::array();
    for (const std::string& root : plan.roots) {
      whole.roots = lasting.roots = {root};
      Chains chains = chains_to(lasting, node.name, 1);
      if (chains.shortest.empty()) chains = chains_to(whole, node.name, 1);
      for (const Chain& chain : chains.shortest) list.push_back(chain_json(chain));
    }
  }
  return reasons;
}

std::string dot_string(const std::string& text) {
  return "\"" + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + "\"";
}

/// `scope` keeps the node apart from its namesakes in other plans.
std::string dot_statements_for(const Json& node, const std::string& scope) {
  const std::string name = node["name"].get<std::string>();
  const std::string verdict = node.contains("impact") ? node["impact"]["verdict"].get<std::string>() : "";
  const StringMap colours = {
      {"", "white"}, {"unaffected", "#cdebd3"}, {"loses-feature", "#ffe19e"}, {"breaks", "#f7b2ab"}};
  const std::string label = name + "@" + node["version"].get<std::string>() + (verdict.empty() ? "" : "\n" + verdict);
  std::string text =
      fmt::format("  {} [label={}, tooltip={}, fillcolor={}];\n", dot_string(scope + name), dot_string(label),
                  dot_string(node["spec"].get<std::string>()), dot_string(colours.at(verdict)));
  for (const Json& edge : node["edges"]) {
    const char* style = edge["kind"] == "build" ? " [style=dashed]" : edge["kind"] == "run" ? " [style=dotted]" : "";
    text += fmt::format("  {} -> {}{};\n", dot_string(scope + name),
                        dot_string(scope + edge["name"].get<std::string>()), style);
  }
  return text;
}

Json plan_picture(const Plan& plan, const Impact& impact, const Site& site) {
  const Store store(site);
  const std::map<std::string, Json> reasons = reasons_in(plan);
  Json nodes = Json::array();
  for (const Node& node : plan.nodes) {
    Json data = node_overview(node);
    data["spec"] = spec_text_of(node);
    data["summary"] = node.instructions.summary;
    data["build_time"] = build_time_text(node, store, site);
    data["why"] = reasons.at(node.name);
    data["edges"] = Json::array();
    for (const Edge& edge : node.edges) data["edges"].push_back({{"name", edge.name}, {"kind", name_of(edge.kind)}});
    data["proofs"] = Json::array();
    for (const Proof& proof : node.instructions.proofs) {
      data["proofs"].push_back({{"feature", proof.feature}, {"means", proof.means}, {"text", proof_statement(proof)}});
    }
    const auto item = std::ranges::find(impact.items, node.name, &ImpactItem::name);
    if (item != impact.items.end()) data["impact"] = verdict_data(*item);
    nodes.push_back(std::move(data));
  }
  return {{"roots", plan.roots}, {"changes", impact.changes}, {"nodes", std::move(nodes)}};
}

}  // namespace

Json chain_json(const Chain& chain) {
  Strings packages = {chain.root};
  Strings kinds;
  for (const Edge& edge : chain.edges) {
    packages.push_back(edge.name);
    kinds.push_back(name_of(edge.kind));
  }
  return {{"packages", packages}, {"kinds", kinds}, {"at_run_time", chain.lasts()}};
}

Json graph_data(const Deployment& deployment, const std::vector<Impact>& impacts, const Site& site) {
  if (deployment.size() == 1) return plan_picture(deployment.front().plan, impacts.front(), site);
  Json plans = Json::array();
  for (const DeploymentPart& part : deployment) {
    plans.push_back(plan_picture(part.plan, impacts.at(plans.size()), site));
    plans.back()["title"] = title_of(part, deployment);
  }
  return {{"plans", std::move(plans)}};
}

std::string graph_dot(const Json& data) {
  std::string text = "digraph plan {\n  node [shape=box, style=\"rounded,filled\", fontname=sans];\n";
  for (const Json& node : data.value("nodes", Json::array())) text += dot_statements_for(node, "");
  for (const Json& plan : data.value("plans", Json::array())) {
    const std::string title = plan["title"].get<std::string>();
    text += fmt::format("  subgraph {} {{\n  label={};\n", dot_string("cluster " + title), dot_string(title));
    for (const Json& node : plan["nodes"]) text += dot_statements_for(node, title + ": ");
    text += "  }\n";
  }
  return text + "}\n";
}

std::string graph_html(const Json& data) {
  // Inside a script element, only `<` can end the data early.
  return replace_all(std::string(embedded_file("graph.html")), "@PLAN@", replace_all(json_text(data), "<", "\\u003c"));
}

}  // namespace cairn
