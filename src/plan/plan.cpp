#include "plan/plan.hpp"

#include <algorithm>
#include <optional>

namespace cairn {
namespace {

std::set<std::string> edges_except(const Node& node, std::optional<Edge::Kind> left_out) {
  std::set<std::string> names;
  for (const Edge& edge : node.edges) {
    if (edge.kind != left_out) names.insert(edge.name);
  }
  return names;
}

}  // namespace

std::string Node::label() const { return name + "@" + version.str(); }

std::string Node::directory_name() const { return hash + "-" + name + "-" + version.str(); }

const Node* Plan::find(const std::string& name) const {
  const auto node = std::ranges::find(nodes, name, &Node::name);
  return node == nodes.end() ? nullptr : &*node;
}

const Node& Plan::at(const std::string& name) const {
  if (const Node* node = find(name)) return *node;
  throw failure("the plan has no package '{}'", name).with_hint(suggestion(name, texts_of(nodes, &Node::name)));
}

Nodes Plan::closure(std::set<std::string> names, bool through_build_edges) const {
  Nodes found;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (!names.contains(node->name)) continue;
    found.push_back(&*node);
    for (const Edge& edge : node->edges) {
      if (through_build_edges || edge.kind != Edge::Kind::build) names.insert(edge.name);
    }
  }
  std::ranges::reverse(found);
  return found;
}

Nodes Plan::runtime_dependencies(const Node& node) const {
  return closure(edges_except(node, Edge::Kind::build), false);
}

Nodes Plan::all_dependencies(const Node& node) const { return closure(edges_except(node, std::nullopt), true); }

Nodes Plan::build_inputs(const Node& node) const { return closure(edges_except(node, Edge::Kind::run), false); }

std::pair<double, Strings> critical_path(const Plan& plan, const std::map<std::string, double>& seconds) {
  std::pair<double, Strings> longest;
  std::map<std::string, std::pair<double, Strings>> chains;
  for (const Node& node : plan.nodes) {
    auto& chain = chains[node.name];
    for (const Edge& edge : node.edges) chain = std::max(chain, chains[edge.name]);
    if (!seconds.contains(node.name)) continue;
    chain.first += seconds.at(node.name);
    chain.second.push_back(node.name);
    if (chain.first > longest.first) longest = chain;
  }
  return longest;
}

Plan Plan::rooted_at(const Node& node) const {
  Plan part{.roots = {node.name}, .gpu_targets = gpu_targets, .format = format};
  for (const Node* dependency : closure({node.name}, true)) part.nodes.push_back(*dependency);
  return part;
}

}  // namespace cairn
