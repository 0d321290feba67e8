#include "slurm/jobs.hpp"

#include <set>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "slurm/client.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

void add_job_package(Plan& plan, const std::string& name, double cpu_seconds, const Strings& depends = {}) {
  Node node{.name = name, .version = Version::parse("1")};
  node.instructions.build.system = BuildSystem::make;
  node.instructions.cost = {.cpu_seconds = cpu_seconds, .compile_mb = 400, .link_mb = 2000};
  for (const std::string& dependency : depends) node.edges.push_back({dependency});
  plan.nodes.push_back(node);
  plan.roots.push_back(name);
}

std::vector<SlurmJob> jobs_within(const Plan& plan, const SlurmLimits& limits) {
  const TemporaryDirectory root;
  return slurm_jobs(plan, Site{.root = root.path()}, limits);
}

std::string job_outline(const std::vector<SlurmJob>& jobs) {
  std::string text;
  for (const SlurmJob& job : jobs) {
    text += job.name + ":";
    for (const size_t earlier : job.after) text += " " + jobs[earlier].name;
    text += "\n";
  }
  return text;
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
  EXPECT_EQ(job_outline(jobs_within(plan, {})), "zlib+1:\nllvm: zlib+1\nhwloc:\nmpi+1: llvm hwloc\n+stacks: mpi+1\n");
}

TEST(SlurmJobs, RequestsFollowTheEstimatesWithinTheLimits) {
  Plan plan;
  add_job_package(plan, "small", 100);
  add_job_package(plan, "large", 64000);
  const std::vector<SlurmJob> jobs = jobs_within(plan, {16, 8 * gibibyte, 120});
  EXPECT_EQ(std::tuple(jobs[0].cores, jobs[0].memory / mebibyte, jobs[0].minutes), std::tuple(4, 4512U, 11));
  EXPECT_EQ(std::tuple(jobs[1].cores, jobs[1].memory / mebibyte, jobs[1].minutes), std::tuple(16, 8192U, 120));
}

TEST(SlurmJobs, AFailureCancelsExactlyItsDependents) {
  EXPECT_TRUE(rc::check([] {
    Plan plan;
    for (int count = *rc::gen::inRange(1, 9); count > 0; --count) {
      Strings depends = plan.roots;
      std::erase_if(depends, [](const std::string&) { return *rc::gen::element(true, false); });
      add_job_package(plan, "p" + std::to_string(count), *rc::gen::element(10, 10, 50, 500), depends);
    }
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

TEST(SlurmListings, GiveTheLimitsOfOnePartition) {
  const std::string listing = "cpu*|128|256000|2-00:00:00\ncpu*|64|512000|2-00:00:00\ndebug|8|1|infinite\n";
  const SlurmLimits usual = parse_slurm_limits(listing, "");
  EXPECT_EQ(std::tuple(usual.cores, usual.memory / mebibyte, usual.minutes), std::tuple(64, 512000U, 2880));
  const SlurmLimits debug = parse_slurm_limits(listing, "debug");
  EXPECT_EQ(std::tuple(debug.cores, debug.memory, debug.minutes), std::tuple(8, 0U, std::nullopt));
  EXPECT_EQ(
      error_from([&] { parse_slurm_limits(listing, "gpu"); }),
      "error: Slurm has no partition 'gpu'\nhint: set slurm.partition in the configuration to one that sinfo lists");
  EXPECT_EQ(parse_slurm_cores("72(x2),36"), (std::vector{72, 72, 36}));
}

}  // namespace
}  // namespace cairn
