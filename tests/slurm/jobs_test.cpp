#include "slurm/jobs.hpp"

#include <set>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "slurm/client.hpp"
#include "slurm/constraint.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

void add_job_package(Plan& plan, const std::string& name, double cpu_seconds, const Strings& depends = {}) {
  Node node{.name = name, .version = Version::parse("1"), .hash = name};
  node.instructions.build.system = BuildSystem::make;
  node.instructions.cost = {.cpu_seconds = cpu_seconds, .compile_mb = 400, .link_mb = 2000};
  for (const std::string& dependency : depends) node.edges.push_back({dependency});
  plan.nodes.push_back(node);
  plan.roots.push_back(name);
}

std::vector<SlurmJob> jobs_within(const Plan& plan, const SlurmLimits& limits, const StringMap& queued = {}) {
  const TemporaryDirectory root;
  return slurm_jobs(plan, Site{.root = root.path()}, limits, queued);
}

std::string job_outline(const std::vector<SlurmJob>& jobs) {
  std::string text;
  for (const SlurmJob& job : jobs) {
    text += job.name + ":";
    for (const size_t earlier : job.after) text += " " + jobs[earlier].name;
    for (const std::string& id : job.after_ids) text += " #" + id;
    text += "\n";
  }
  return text;
}

std::string first_request(double cpu_seconds, const SlurmLimits& limits) {
  Plan plan;
  add_job_package(plan, "only", cpu_seconds);
  const SlurmJob job = jobs_within(plan, limits).front();
  return fmt::format("{} cores, {}M, {} minutes", job.cores, job.memory / mebibyte, job.minutes);
}

Plan arbitrary_job_plan() {
  Plan plan;
  for (int count = *rc::gen::inRange(1, 9); count > 0; --count) {
    Strings depends = plan.roots;
    std::erase_if(depends, [](const std::string&) { return *rc::gen::element(true, false); });
    add_job_package(plan, "p" + std::to_string(count), *rc::gen::element(10, 10, 50, 500, 9000), depends);
  }
  return plan;
}

TEST(SlurmJobs, SmallPackagesShareAJobAndInstalledOnesGetNone) {
  Plan plan;
  add_job_package(plan, "zlib", 10);
  add_job_package(plan, "xz", 30);
  add_job_package(plan, "old", 900);
  plan.nodes.back().action = Action::installed;
  add_job_package(plan, "llvm", 9000, {"zlib", "xz", "old"});
  add_job_package(plan, "hwloc", 40);
  add_job_package(plan, "mpi", 20, {"llvm", "hwloc", "zlib"});
  add_job_package(plan, "osu", 20, {"mpi"});
  EXPECT_EQ(job_outline(jobs_within(plan, {.cores = 1})),
            "zlib+1:\nllvm: zlib+1\nhwloc:\nmpi+1: llvm hwloc\n+stacks: mpi+1\n");
}

TEST(SlurmJobs, RequestsFollowTheEstimatesWithinTheLimits) {
  Plan plan;
  add_job_package(plan, "small", 100);
  add_job_package(plan, "large", 64000);
  const std::vector<SlurmJob> jobs = jobs_within(plan, {16, 8192, 120, 8192});
  EXPECT_EQ(std::tuple(jobs[0].cores, jobs[0].memory / mebibyte, jobs[0].minutes), std::tuple(4, 4512U, 11));
  EXPECT_EQ(std::tuple(jobs[1].cores, jobs[1].memory / mebibyte, jobs[1].minutes), std::tuple(16, 8192U, 120));
}

TEST(SlurmJobs, MemoryIsPaidForInCores) {
  EXPECT_EQ(first_request(30, {.cores = 16, .memory_per_core = 1000}), "4 cores, 3012M, 10 minutes");
  EXPECT_EQ(first_request(30, {.cores = 2, .memory_per_core = 1000}), "2 cores, 2000M, 10 minutes");
}

TEST(SlurmJobs, OnlyALargeStepWaitsForALargeNode) {
  EXPECT_EQ(first_request(600, {.cores = 20, .memory = 4000, .largest_memory = 64000}), "20 cores, 4000M, 11 minutes");
  EXPECT_EQ(first_request(600, {.cores = 20, .memory = 2000, .largest_memory = 64000}), "20 cores, 3012M, 11 minutes");
  EXPECT_EQ(first_request(600, {.cores = 20, .memory = 0}), "20 cores, 0M, 11 minutes");
}

TEST(SlurmJobs, RequestsKeepToMinimaAndBudgets) {
  EXPECT_EQ(
      first_request(30, {.cores = 64, .memory = 1000, .largest_memory = 1000, .core_minutes = 40, .fewest_cores = 8}),
      "8 cores, 1000M, 5 minutes");
}

TEST(SlurmJobs, WholeNodesAreFilled) {
  EXPECT_EQ(first_request(30, {.cores = 64, .memory = 200000, .whole_nodes = true}), "64 cores, 200000M, 10 minutes");
  Plan plan;
  add_job_package(plan, "zlib", 100);
  add_job_package(plan, "cmake", 900);
  add_job_package(plan, "llvm", 200000, {"zlib", "cmake"});
  add_job_package(plan, "hip", 500, {"llvm"});
  add_job_package(plan, "ucx", 500, {"hip"});
  EXPECT_EQ(job_outline(jobs_within(plan, {.cores = 64, .whole_nodes = true})), "zlib+1:\nllvm: zlib+1\nhip+1: llvm\n");
}

TEST(SlurmJobs, WhatAnotherPlanHasQueuedIsWaitedFor) {
  Plan plan;
  add_job_package(plan, "llvm", 9000);
  add_job_package(plan, "hwloc", 400);
  add_job_package(plan, "blas", 9000, {"llvm"});
  EXPECT_EQ(job_outline(jobs_within(plan, {}, {{"llvm", "7"}})), "hwloc:\nblas: #7\n+stacks: hwloc blas #7\n");
  EXPECT_EQ(job_outline(jobs_within(plan, {.jobs = 1}, {{"llvm", "7"}, {"hwloc", "8"}, {"blas", "7"}})),
            "+stacks: #7 #8\n");
}

TEST(SlurmJobs, PackedJobsFitTheLimitAndKeepTheOrder) {
  EXPECT_TRUE(rc::check([] {
    const Plan plan = arbitrary_job_plan();
    const SlurmLimits limits{
        .cores = 4, .jobs = *rc::gen::inRange(1, 7), .whole_nodes = *rc::gen::element(true, false)};
    const std::vector<SlurmJob> jobs = jobs_within(plan, limits);
    RC_ASSERT(std::ssize(jobs) <= limits.jobs);
    std::vector<std::set<const Node*>> done;
    size_t count = 0;
    for (const SlurmJob& job : jobs) {
      std::set<const Node*> own(job.packages.begin(), job.packages.end());
      for (const size_t earlier : job.after) own.insert(done.at(earlier).begin(), done.at(earlier).end());
      for (const Node* package : job.packages) {
        for (const Node* needed : plan.all_dependencies(*package)) RC_ASSERT(own.contains(needed));
      }
      RC_ASSERT(job.publishes == (&job == &jobs.back()));
      count += job.packages.size();
      done.push_back(own);
    }
    RC_ASSERT(count == plan.nodes.size() && done.back().size() == count);
  }));
}

TEST(SlurmJobs, AFailureCancelsExactlyItsDependents) {
  EXPECT_TRUE(rc::check([] {
    const Plan plan = arbitrary_job_plan();
    const std::string failing = *rc::gen::elementOf(plan.roots);
    const auto doomed = [&](const Node* node) {
      return node->name == failing || std::ranges::count(plan.runtime_dependencies(*node), failing, &Node::name) > 0;
    };
    std::vector<bool> failed;
    std::set<const Node*> installed;
    for (const SlurmJob& job : jobs_within(plan, {})) {
      const bool cancelled = std::ranges::any_of(job.after, [&](size_t earlier) { return bool(failed.at(earlier)); });
      failed.push_back(cancelled || std::ranges::any_of(job.packages, doomed));
      RC_ASSERT(cancelled || job.packages.empty() || !failed.back() ||
                std::ranges::count(job.packages, failing, &Node::name) > 0);
      for (const Node* package : job.packages) {
        if (!cancelled && !doomed(package)) RC_ASSERT(installed.insert(package).second);
      }
    }
    RC_ASSERT(bool(failed.back()));
    for (const Node& node : plan.nodes) RC_ASSERT(installed.contains(&node) == !doomed(&node));
  }));
}

TEST(SlurmTimes, TakeEveryFormOfSbatch) {
  const std::map<std::string, std::optional<int>> cases = {
      {"90", 90},        {"1:30", 2},         {"2:00:00", 120}, {"1-2", 1560}, {"1-2:30", 1590},
      {"1-0:0:1", 1441}, {" UNLIMITED ", {}}, {"infinite", {}}, {"0", {}},     {"", {}}};
  for (const auto& [text, minutes] : cases) EXPECT_EQ(parse_slurm_minutes(text), minutes) << text;
  EXPECT_EQ(error_from([] { parse_slurm_minutes("2h"); }),
            "error: '2h' is not a Slurm time limit\nhint: write minutes, H:MM:SS or DAYS-H:MM");
}

TEST(SlurmListings, GiveTheCoresOfEachNode) { EXPECT_EQ(parse_slurm_cores("72(x2),36"), (std::vector{72, 72, 36})); }

TEST(SlurmConstraints, AreReadFromLeftToRight) {
  const std::map<std::string, bool> cases = {
      {"", true},       {"a", true},       {"x", false},    {"a&b", true},     {"a,x", false},       {"x|b", true},
      {"a|b&x", false}, {"a|(b&x)", true}, {"[x|a]", true}, {"(a&b)*1", true}, {"[x*1|y*1]", false}, {"ab", false}};
  for (const auto& [constraint, holds] : cases)
    EXPECT_EQ(meets_constraint({"a", "b"}, constraint), holds) << constraint;
}

}  // namespace
}  // namespace cairn
