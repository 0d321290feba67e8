#include "plan/chains.hpp"

#include <algorithm>
#include <map>

namespace cairn {
namespace {

void keep_shortest_chains(Chains& chains, size_t most) {
  std::ranges::stable_sort(chains.shortest, {}, [](const Chain& chain) { return chain.edges.size(); });
  if (chains.shortest.size() > most) chains.shortest.resize(most);
}

}  // namespace

bool Chain::lasts() const { return std::ranges::count(edges, Edge::Kind::build, &Edge::kind) == 0; }

Chains chains_to(const Plan& plan, const std::string& name, size_t most) {
  std::map<std::string, Chains> from;
  for (const Node& node : plan.nodes) {
    Chains& own = from[node.name];
    for (const Edge& edge : node.edges) {
      const bool arrives = edge.name == name || edge.virtual_name == name;
      const Chains rest = arrives ? Chains{{Chain{}}, 1} : from.at(edge.name);
      own.count += rest.count;
      for (Chain chain : rest.shortest) {
        chain.root = node.name;
        chain.edges.insert(chain.edges.begin(), edge);
        own.shortest.push_back(std::move(chain));
      }
    }
    keep_shortest_chains(own, most);
  }

  Chains all;
  for (const std::string& root : plan.roots) {
    all.count += from.at(root).count;
    append(all.shortest, from.at(root).shortest);
  }
  keep_shortest_chains(all, most);
  return all;
}

}  // namespace cairn
