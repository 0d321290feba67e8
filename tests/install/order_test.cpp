#include <deque>

#include <gmock/gmock.h>

#include "install/install.hpp"
#include "plan/hash.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

/// Starts no process. Packages end one at a time, in the order in which they started.
class FakeExecutor : public Executor, Workers {
 public:
  std::set<std::string> failing;
  std::function<void(const std::string& name)> on_end = [](const std::string&) {};
  Strings events;
  size_t most_running = 0;

  bool execute(const InstallRun& run) override {
    run_ = &run;
    stopped_ = false;
    run_in_order(run, *this);
    return !run.stop.stop_requested();
  }

 private:
  void start(const Nodes& ready, const ReadyQueue&) override {
    for (const Node* node : ready) events.push_back("+" + running_.emplace_back(node)->name);
    most_running = std::max(most_running, running_.size());
  }

  std::vector<PackageResult> wait(const ReadyQueue&) override {
    const Node& node = *running_.front();
    running_.pop_front();
    if (stopped_ || run_->stop.stop_requested()) return {{&node}};
    if (failing.contains(node.name)) return {{&node, false, failure("{} broke", node.name)}};
    run_->store.commit(run_->plan, node, {});
    events.push_back(node.name);
    on_end(node.name);
    return {{&node, true}};
  }

  void stop() override { stopped_ = true; }

  const InstallRun* run_ = nullptr;
  std::deque<const Node*> running_;
  bool stopped_ = false;
};

/// `app` needs `lib`, which is built with `tool`. `viewer`, the second root, needs `font`.
class OrderOfWork : public testing::Test {
 protected:
  OrderOfWork() {
    for (const char* name : {"tool", "font"}) add(name);
    add("lib", {{"tool", Edge::Kind::build}});
    add("app", {{"lib"}});
    add("viewer", {{"font"}});
    site.jobs = 1;
  }

  Node& add(const std::string& name, std::vector<Edge> edges = {}) {
    return plan.nodes.emplace_back(Node{.name = name,
                                        .version = Version::parse("1"),
                                        .target = "x86_64",
                                        .edges = std::move(edges),
                                        .instructions = {.build = {.system = BuildSystem::bundle}}});
  }

  /// `+NAME` for each start and `NAME` for each success, then the published stacks.
  std::string outcome() {
    assign_hashes(plan);
    executor.events.clear();
    result = install(plan, options, executor);
    std::string text = join(executor.events, " ") + " |";
    for (const PublishedStack& published : result.stacks) text += " " + published.stack.name;
    return text;
  }

  Workspace workspace;
  Site site{.host = {.environment = workspace.environment, .self = cairn_program()},
            .root = workspace.path("root"),
            .stage = workspace.path("stage")};
  Plan plan{.roots = {"app", "viewer"}};
  InstallOptions options{site, [](const Event&) {}};
  FakeExecutor executor;
  InstallResult result;
};

TEST_F(OrderOfWork, APackageStartsOnceItsDependenciesAreInstalled) {
  EXPECT_EQ(outcome(), "+tool +font tool +lib font +viewer lib +app viewer app | app viewer");
  EXPECT_FALSE(result.was_installed);
  EXPECT_EQ(outcome(), " | app viewer");
  EXPECT_TRUE(result.was_installed);
}

TEST_F(OrderOfWork, OfManyReadyPackagesTheLongestPathsStartFirst) {
  for (int number = 0; number < 20; ++number) {
    Node& node = add(plan.roots.emplace_back(fmt::format("leaf{}", number)));
    node.instructions.cost.cpu_seconds = number == 13 ? 100 : 0;
  }
  EXPECT_THAT(outcome(), testing::StartsWith("+leaf13 +tool +font "));
  EXPECT_EQ(executor.most_running, 5U);
}

TEST_F(OrderOfWork, AFailureStopsTheRest) {
  executor.failing = {"tool"};
  EXPECT_EQ(outcome(), "+tool +font |");
  EXPECT_STREQ(result.failure.value().what(), "tool broke");
}

TEST_F(OrderOfWork, KeepGoingFinishesAndPublishesWhatDoesNotDependOnTheFailure) {
  executor.failing = {"tool"};
  options.keep_going = true;
  EXPECT_EQ(outcome(), "+tool +font font +viewer viewer | viewer");
  EXPECT_STREQ(result.failure.value().what(), "failed: tool@1\nnot built, since a dependency failed: lib@1, app@1");
}

TEST_F(OrderOfWork, AnInterruptionStartsAndPublishesNothingMoreAndTheNextRunResumes) {
  std::stop_source interruption;
  options.stop = interruption.get_token();
  executor.on_end = [&](const std::string& name) {
    if (name == "font") interruption.request_stop();
  };
  EXPECT_EQ(outcome(), "+tool +font tool +lib font |");
  EXPECT_FALSE(result.failure);
  options.stop = {};
  EXPECT_EQ(outcome(), "+lib +viewer lib +app viewer app | app viewer");
}

TEST_F(OrderOfWork, OnlyInstallsJustThoseAndNoStack) {
  options.only = {"lib"};
  EXPECT_EQ(error_from([&] { outcome(); }), "error: lib needs tool, which is not installed\nhint: add it to --only");
  options.only = {"lib", "tool"};
  EXPECT_EQ(outcome(), "+tool tool +lib lib |");
}

}  // namespace
}  // namespace cairn
