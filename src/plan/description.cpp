#include "plan/description.hpp"

#include <map>

#include "plan/hash.hpp"
#include "plan/lock_file.hpp"

namespace cairn {
namespace {

/// A dependency's compiler and CPU target are shown only where they differ from its dependent's.
std::string tree_line(const Node& node, const Node* dependent, const Edge* edge, size_t depth) {
  std::string text = spec_text_of(node);
  if (node.action == Action::external) {
    text += node.external_prefix.empty() ? " from its modules" : " at " + node.external_prefix.string();
  } else {
    if (!dependent || dependent->compiler.str() != node.compiler.str()) text += " %" + node.compiler.str();
    const PackageSpec rest{.target = dependent && dependent->target == node.target ? "" : node.target,
                           .amdgpu_target = format_gpu_targets(node.gpu_targets),
                           .test_target = format_gpu_targets(node.test_targets),
                           .flags = node.flags};
    if (const std::string words = rest.str(); !words.empty()) text += " " + words;
  }

  Strings remarks;
  if (edge && !edge->virtual_name.empty()) remarks.push_back("as " + edge->virtual_name);
  if (edge && edge->kind != Edge::Kind::link) remarks.push_back("to " + name_of(edge->kind));
  const std::vector<Source>& sources = node.instructions.sources;
  if (!sources.empty() && sources[0].kind == Source::Kind::directory) remarks.push_back("from " + sources[0].location);
  for (const std::string& change : node.instructions.local) remarks.push_back("local " + change);
  if (node.untested) remarks.emplace_back("untested");
  if (!remarks.empty()) text += "  (" + join(remarks, ", ") + ")";
  return fmt::format("{:9}  {}  {}{}\n", name_of(node.action), short_hash(node.hash), std::string(2 * depth, ' '),
                     text);
}

using TreeBranches = std::map<const Node*, std::vector<const Edge*>>;

std::string subtree_text(const Plan& plan, TreeBranches& branches, const Node& node, size_t depth) {
  std::string text;
  for (const Edge* edge : branches[&node]) {
    const Node& dependency = plan.at(edge->name);
    text += tree_line(dependency, &node, edge, depth + 1) + subtree_text(plan, branches, dependency, depth + 1);
  }
  return text;
}

}  // namespace

std::string spec_text_of(const Node& node) {
  PackageSpec spec{.name = node.label(), .variants = node.variants};
  for (auto& variant : spec.variants) {
    if (variant.second.empty()) variant.second = {"none"};
  }
  return spec.str();
}

std::string plan_tree(const Plan& plan) {
  TreeBranches branches;
  Strings queue = plan.roots;
  std::set<std::string> placed(queue.begin(), queue.end());
  for (size_t next = 0; next < queue.size(); ++next) {
    const Node& node = plan.at(queue[next]);
    for (const Edge& edge : node.edges) {
      if (!placed.insert(edge.name).second) continue;
      branches[&node].push_back(&edge);
      queue.push_back(edge.name);
    }
  }

  std::string text;
  for (const std::string& root : plan.roots) {
    text += tree_line(plan.at(root), nullptr, nullptr, 0) + subtree_text(plan, branches, plan.at(root), 0);
  }
  return text;
}

Json node_overview(const Node& node) {
  Strings depends;
  Strings build_only;
  for (const Edge& edge : node.edges) {
    depends.push_back(edge.name);
    if (edge.kind == Edge::Kind::build) build_only.push_back(edge.name);
  }
  Json json = {{"name", node.name},
               {"version", node.version.str()},
               {"hash", node.hash},
               {"variants", variants_to_json(node.variants, node.list_variants)},
               {"compiler", node.compiler.str()},
               {"target", node.target},
               {"amdgpu_target", names_of(node.gpu_targets)},
               {"action", name_of(node.action)},
               {"depends", depends},
               {"build_only", build_only},
               {"test_target", names_of(node.test_targets)},
               {"flags", node.flags},
               {"untested", node.untested},
               {"local", node.instructions.local}};
  if (node.action == Action::external) json["prefix"] = node.external_prefix.string();
  return json;
}

}  // namespace cairn
