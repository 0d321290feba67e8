#include "schedule/ready_queue.hpp"

#include <algorithm>
#include <utility>

namespace cairn {
namespace {

bool needs_edge(const Node& node, const Edge& edge) {
  return node.action == Action::build || edge.kind != Edge::Kind::build;
}

void narrow(Nodes& pending, const Plan& plan, const Strings& only) {
  const auto left_out = [&](const Node* node) { return std::ranges::count(only, node->name) == 0; };
  for (const std::string& name : only) {
    if (!plan.find(name)) throw failure("--only names {}, which is not in the plan", name);
    for (const Edge& edge : plan.at(name).edges) {
      const Node* needed = &plan.at(edge.name);
      if (std::ranges::count(pending, needed) > 0 && left_out(needed) && plan.at(name).action == Action::build) {
        throw failure("{} needs {}, which is not installed", name, edge.name).with_hint("add it to --only");
      }
    }
  }
  std::erase_if(pending, left_out);
}

}  // namespace

Nodes pending_nodes(const Plan& plan, const Strings& only) {
  std::set<std::string> needed(plan.roots.begin(), plan.roots.end());
  Nodes pending;
  for (auto node = plan.nodes.rbegin(); node != plan.nodes.rend(); ++node) {
    if (!needed.contains(node->name)) continue;
    if (node->action == Action::build || node->action == Action::cache) pending.push_back(&*node);
    for (const Edge& edge : node->edges) {
      if (needs_edge(*node, edge)) needed.insert(edge.name);
    }
  }
  std::ranges::reverse(pending);
  if (!only.empty()) narrow(pending, plan, only);
  return pending;
}

std::set<const Node*> prerequisites_of(const Plan& plan, const Node& node) {
  Nodes needed = plan.runtime_dependencies(node);
  if (node.action == Action::build) append(needed, plan.build_inputs(node));
  return {needed.begin(), needed.end()};
}

ReadyQueue::ReadyQueue(const Plan& plan, Nodes work, const std::function<double(const Node&)>& seconds)
    : work_(std::move(work)) {
  for (const Node* node : work_) entries_[node->name];
  for (const Node* node : work_) {
    for (const Node* prerequisite : prerequisites_of(plan, *node)) {
      if (!entries_.contains(prerequisite->name)) continue;
      entries_[prerequisite->name].dependents.push_back(node);
      ++entries_[node->name].waits_for;
    }
    if (entries_[node->name].waits_for == 0) ready_.push_back(node);
  }
  for (auto node = work_.rbegin(); node != work_.rend(); ++node) {
    Entry& entry = entries_[(*node)->name];
    for (const Node* dependent : entry.dependents) {
      entry.remaining_path = std::max(entry.remaining_path, remaining_path(*dependent));
    }
    entry.remaining_path += seconds(**node);
  }
}

Nodes ReadyQueue::take_ready(size_t most) {
  if (ready_.size() <= most) return std::exchange(ready_, {});
  std::ranges::stable_sort(ready_, std::greater(), [&](const Node* node) { return remaining_path(*node); });
  const auto end = ready_.begin() + static_cast<std::ptrdiff_t>(most);
  Nodes taken(ready_.begin(), end);
  ready_.erase(ready_.begin(), end);
  return taken;
}

void ReadyQueue::finish(const Node& node) {
  for (const Node* dependent : entries_.at(node.name).dependents) {
    if (--entries_[dependent->name].waits_for == 0) ready_.push_back(dependent);
  }
}

Nodes ReadyQueue::blocked() const {
  Nodes blocked = work_;
  std::erase_if(blocked, [&](const Node* node) { return entries_.at(node->name).waits_for == 0; });
  return blocked;
}

}  // namespace cairn
