#include "schedule/ready_queue.hpp"

#include <gtest/gtest.h>

#include "schedule/trace.hpp"

namespace cairn {
namespace {

/// app needs lib and docs; lib is built with tool.
Plan four_packages() {
  return {.nodes = {{.name = "tool"},
                    {.name = "docs"},
                    {.name = "lib", .edges = {{"tool", Edge::Kind::build}}},
                    {.name = "app", .edges = {{"lib"}, {"docs", Edge::Kind::run}}}},
          .roots = {"app"}};
}

std::string names_in(const Nodes& nodes) {
  Strings names;
  for (const Node* node : nodes) names.push_back(node->name);
  return join(names, " ");
}

}  // namespace

TEST(ReadyQueue, HandsOutAPackageOnceItsDependenciesAreFinished) {
  const Plan plan = four_packages();
  ReadyQueue queue(plan, pending_nodes(plan), [](const Node& node) { return node.name == "docs" ? 15 : 10; });
  EXPECT_EQ(queue.remaining_path(plan.at("tool")), 30);
  EXPECT_EQ(queue.remaining_path(plan.at("docs")), 25);
  EXPECT_EQ(names_in(queue.take_ready()), "tool docs");
  queue.finish(plan.at("tool"));
  EXPECT_EQ(names_in(queue.take_ready()), "lib");
  queue.finish(plan.at("lib"));
  EXPECT_EQ(names_in(queue.take_ready()), "");
  EXPECT_EQ(names_in(queue.blocked()), "app");
}

TEST(ReadyQueue, WhatOnlyBuiltACachedPackageIsNotNeeded) {
  Plan plan = four_packages();
  plan.nodes[2].action = Action::cache;
  EXPECT_EQ(names_in(pending_nodes(plan)), "docs lib app");
}

TEST(Trace, SummarisesTheLongestChainAndThePeak) {
  Trace trace;
  trace.add({Span::Kind::package, "tool", "tool", 0, 2, 2});
  trace.add({Span::Kind::package, "docs", "docs", 0, 4, 4});
  trace.add({Span::Kind::package, "lib", "lib", 2, 5, 3});
  trace.add({Span::Kind::package, "app", "app", 5, 8, 5});
  trace.add({Span::Kind::job, "app", "compile", 5, 7, 2, 100});
  trace.add({Span::Kind::job, "app", "compile", 5, 7, 2, 200});
  trace.add({Span::Kind::job, "app", "link", 7, 8, 1, 250});
  const TraceSummary summary = trace.summary(four_packages());
  EXPECT_EQ(summary.wall_seconds, 8);
  EXPECT_EQ(summary.cpu_seconds, 14);
  EXPECT_EQ(summary.critical_path, (Strings{"tool", "lib", "app"}));
  EXPECT_EQ(summary.peak_memory, 300);
}

}  // namespace cairn
