#include <chrono>
#include <future>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// Each test has a real cluster of two nodes to itself.
class OnSlurm : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_has("make") || work.run({cluster, "check"}).status != 0)
      GTEST_SKIP() << "needs Slurm, munge and namespaces";
    const Result result = work.run({cluster, "start", work.path("slurm")});
    ASSERT_EQ(result.status, 0) << result.err;
    configure("");
  }

  void TearDown() override { work.run({cluster, "stop", work.path("slurm")}); }

  void configure(const std::string& slurm) const { work.write("site.toml", "sandbox = false\n[slurm]\n" + slurm); }

  /// Its build adds a line to NAME.objects, waits while NAME.hold exists, and fails if NAME.fail does.
  void package(const std::string& name, const std::string& depends = "") const {
    work.package(
        name, fmt::format("depends = [{}]\n{}", depends, built_by_make),
        {{"Makefile", fmt::format("all: object\n\twhile test -e {0}.hold; do sleep 0.2; done\n\ttest ! -e {0}.fail\n"
                                  "object:\n\techo made >>{0}.objects\n\ttouch object\n"
                                  "install:\n\tinstall -D -m 644 object $(PREFIX)/share/{1}\n",
                                  work.path(name).string(), name)}});
  }

  void diamond() const {
    package("left");
    package("right");
    package("top", R"("left", "right")");
  }

  /// A real limit needs an accounting database. This refuses in the same words, and passes all else to sbatch.
  void limit_submissions(int most) {
    work.write("bin/sbatch",
               fmt::format(R"sh(#!/bin/sh
[ "$(squeue --noheader | wc -l)" -lt {} ] && PATH=${{PATH#*:}} exec sbatch "$@"
echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit'
touch {}
exit 1
)sh",
                           most, work.path("refused").string()),
               0755);
    const std::string first = work.path("bin").string() + ":";
    if (!work.environment["PATH"].starts_with(first)) work.environment["PATH"].insert(0, first);
  }

  Result on_login_node(Strings command) const {
    command.insert(command.begin(), {cluster, "run", work.path("slurm")});
    return work.run(command);
  }

  Strings command(Strings arguments) const {
    arguments.insert(arguments.begin(),
                     {cairn_program(), "--root", root, "--stage", "stage", "--repo", "repo", "--config", "site.toml"});
    return arguments;
  }

  Result cairn(const Strings& arguments) const { return on_login_node(command(arguments)); }

  std::string installed() const {
    const Json list = Json::parse(cairn({"list", "--json"}).out);
    Strings names;
    for (const Json& package : list.at("packages")) names.push_back(package.at("name"));
    return join(names, " ");
  }

  std::string job_output(const std::string& job) const {
    return read_file_if_present(list_directory(work.path(root) / "logs/slurm").at(0) / (job + ".out")).value_or("");
  }

  /// The node of a job's latest run.
  std::string node_of(const std::string& job) const {
    const std::string output = job_output(job);
    const size_t words = output.rfind(" runs on ");
    return words == std::string::npos ? "" : output.substr(words + 9, 2);
  }

  bool is_building(const std::string& name) const { return fs::exists(work.path(name + ".objects")); }

  static bool eventually(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 600 && !holds(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return holds();
  }

  Workspace work;
  std::string root = "root";
  const std::string cluster = source_directory() / "tests/support/slurm_cluster.sh";
};

TEST_F(OnSlurm, APlanSpreadsOverBothNodesAndTheUserComesBack) {
  diamond();
  configure("partition = \"build\"\naccount = \"project 7\"\nconstraint = \"loopback\"\n");
  work.write("left.hold", "");
  work.write("right.hold", "");
  ASSERT_EQ(cairn({"install", "top", "--slurm", "--detach"}).status, 0);
  ASSERT_TRUE(eventually([&] { return is_building("left") && is_building("right"); })) << job_output("left");
  EXPECT_NE(node_of("left"), node_of("right"));
  EXPECT_EQ(on_login_node({"squeue", "-h", "-j", "3", "-o", "%P|%a|%f|%l|%E"}).out,
            "build|project 7|loopback|30:00|afterok:1(unfulfilled),afterok:2(unfulfilled)\n");
  EXPECT_THAT(cairn({"install", "top", "--slurm", "--detach"}).err, HasSubstr("attached to the jobs"));

  fs::remove(work.path("left.hold"));
  fs::remove(work.path("right.hold"));
  const Result result = cairn({"install", "top", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(on_login_node({"squeue", "-h", "-t", "all", "-S", "i", "-o", "%i %T"}).out,
            "1 COMPLETED\n2 COMPLETED\n3 COMPLETED\n4 COMPLETED\n");
  EXPECT_THAT(job_output("+stacks"), HasSubstr("module load top"));

  const fs::path by_slurm = fs::path(trim(cairn({"location", "top"}).out)).filename();
  root = "local";
  cairn({"install", "top"});
  EXPECT_EQ(fs::path(trim(cairn({"location", "top"}).out)).filename(), by_slurm);
  root = "root";
  EXPECT_EQ(cairn({"uninstall", "top"}).status, 0);
}

TEST_F(OnSlurm, AFailureCancelsOnlyItsDependents) {
  diamond();
  package("aside", R"("right")");
  work.write("left.fail", "");
  const Result result = cairn({"install", "top", "aside", "--slurm"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("error: Slurm did not install left@1.0\nleft out as a result: top@1.0\n"));
  EXPECT_EQ(installed(), "aside right");
  EXPECT_EQ(on_login_node({"squeue", "-h"}).out, "");
}

TEST_F(OnSlurm, CancellingLeavesNoJob) {
  diamond();
  work.write("left.hold", "");
  work.write("right.hold", "");
  cairn({"install", "top", "--slurm", "--detach"});
  ASSERT_TRUE(eventually([&] { return is_building("left"); }));
  EXPECT_EQ(cairn({"install", "top", "--slurm", "--cancel"}).out, "cancelled 4 jobs\n");
  EXPECT_EQ(on_login_node({"squeue", "-h"}).out, "");
  EXPECT_EQ(installed(), "");
}

TEST_F(OnSlurm, ARefusedJobIsReportedInSlurmsWords) {
  diamond();
  configure("constraint = \"absent\"\n");
  const Result result = cairn({"install", "top", "--slurm"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("Invalid feature specification"));
}

TEST_F(OnSlurm, AnAllocationUsesItsOwnNodes) {
  diamond();
  Strings inside = command({"install", "top", "--slurm"});
  inside.insert(inside.begin(), {"salloc", "--nodes=2", "--mem=3000M"});
  const Result result = on_login_node(inside);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("completed on n1"), HasSubstr("completed on n2")));
  EXPECT_EQ(installed(), "left right top");
  EXPECT_EQ(on_login_node({"squeue", "-h", "-t", "all", "-o", "%i"}).out, "1\n");
}

TEST_F(OnSlurm, ARootOfAnySpellingStaysText) {
  work.package("data", "[build]\nsystem = \"copy\"\n", {{"share/data", "text\n"}});
  root = "it's \"100%j\" #1 é";
  const Result result = cairn({"install", "data", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(job_output("data"), HasSubstr("job 1 runs on n"));
}

TEST_F(OnSlurm, AJobNearItsTimeLimitContinuesWhereItStopped) {
  package("long");
  package("top", R"("long")");
  configure("time_limit = \"1\"\n");
  work.write("long.hold", "");
  cairn({"install", "top", "--slurm", "--detach"});
  ASSERT_TRUE(eventually([&] { return contains(job_output("long"), "continuing in a new run"); }))
      << job_output("long");
  fs::remove(work.path("long.hold"));
  const Result result = cairn({"install", "top", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(occurrences(job_output("long"), "job 1 runs on"), 2U);
  EXPECT_EQ(read_file(work.path("long.objects")), "made\n");
}

TEST_F(OnSlurm, AJobOutlivesItsNode) {
  package("long");
  package("top", R"("long")");
  work.write("long.hold", "");
  cairn({"install", "top", "--slurm", "--detach"});
  ASSERT_TRUE(eventually([&] { return is_building("long"); }));
  const std::string lost = node_of("long");
  ASSERT_EQ(work.run({cluster, "kill", work.path("slurm"), lost}).status, 0);
  ASSERT_TRUE(eventually([&] { return node_of("long") != lost; })) << job_output("long");
  fs::remove(work.path("long.hold"));
  const Result result = cairn({"install", "top", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(installed(), "long top");
}

TEST_F(OnSlurm, JobsFitTheNodesAndLimitsOfTheirPartition) {
  package("app");
  const auto request = [&](const std::string& slurm) {
    configure(slurm + "\noptions = ['--hold']\n");
    const Result result = cairn({"install", "app", "--slurm", "--detach"});
    const std::string queue = on_login_node({"squeue", "-h", "-S", "i", "-o", "%C %m"}).out;
    cairn({"install", "app", "--slurm", "--cancel"});
    return result.status == 0 ? queue : result.err;
  };
  EXPECT_EQ(request("partition = 'mixed'"), "1 3G\n1 512M\n");
  EXPECT_EQ(request("partition = 'mixed'\nconstraint = 'large'"), "6 9472M\n1 512M\n");
  EXPECT_EQ(request("partition = 'lean'"), "6 6000M\n1 512M\n");
  EXPECT_EQ(request("partition = 'whole'"), "6 15000M\n");
}

TEST_F(OnSlurm, VariablesDoNotOverrideTheScripts) {
  diamond();
  configure("partition = 'build'\n");
  work.environment.insert({{"SBATCH_PARTITION", "batch"},
                           {"SBATCH_ACCOUNT", "ours"},
                           {"SBATCH_JOB_NAME", "mine"},
                           {"SBATCH_MEM_PER_CPU", "10"},
                           {"SBATCH_ARRAY_INX", "1-3"},
                           {"SBATCH_WCKEY", "key"}});
  const Result result = cairn({"install", "left", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err,
              HasSubstr("ignoring SBATCH_PARTITION, SBATCH_ARRAY_INX, SBATCH_JOB_NAME, SBATCH_MEM_PER_CPU:"));
  EXPECT_THAT(result.err, HasSubstr("sbatch also applies SBATCH_WCKEY"));
  EXPECT_EQ(on_login_node({"squeue", "-h", "-t", "all", "-S", "i", "-o", "%i %P %a"}).out,
            "1 build ours\n2 build ours\n");
}

TEST_F(OnSlurm, WorkIsPackedIntoTheRoomThatTheQueueHas) {
  diamond();
  limit_submissions(2);
  const Result result = cairn({"install", "top", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("Slurm took only 2 of the jobs (QOSMaxSubmitJobPerUserLimit)"));
  EXPECT_EQ(installed(), "left right top");
  EXPECT_THAT(job_output("top"), HasSubstr("module load top"));
}

TEST_F(OnSlurm, AFullQueueIsWaitedFor) {
  package("app");
  limit_submissions(0);
  EXPECT_THAT(cairn({"install", "app", "--slurm"}).err, HasSubstr("error: Slurm takes no job from you"));
  limit_submissions(1);
  const fs::path refused = work.path("refused");
  fs::remove(refused);
  on_login_node({"sbatch", "--wrap", "until test -e " + refused.string() + "; do sleep 0.2; done; sleep 2"});
  const Result result = cairn({"install", "app", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("waiting for one of yours to end"));
  EXPECT_EQ(installed(), "app");
}

TEST_F(OnSlurm, APackageThatIsQueuedAlreadyGetsNoSecondJob) {
  diamond();
  work.write("left.hold", "");
  ASSERT_EQ(cairn({"install", "left", "--slurm", "--detach"}).status, 0);
  ASSERT_EQ(cairn({"install", "top", "--slurm", "--detach"}).status, 0);
  EXPECT_EQ(occurrences(on_login_node({"squeue", "-h", "-o", "%j"}).out, "-left\n"), 1U);
  fs::remove(work.path("left.hold"));
  const Result result = cairn({"install", "top", "--slurm"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(installed(), "left right top");
}

TEST_F(OnSlurm, PartitionsAreQueuedTogetherAndShareJobs) {
  package("base");
  work.package("kernels",
               "device_code = true\ndepends = ['base']\nbuild.system = 'copy'\n"
               "waive = [{ check = 'gpu-targets', match = '*', reason = 'text' }]\n",
               {{"share/kernels", "text\n"}});
  work.write("stack.toml",
             "specs = ['kernels']\npartitions.old.spec = 'amdgpu_target=gfx90a'\n"
             "partitions.new.spec = 'amdgpu_target=gfx942'\n");
  const auto queue = [&] { return on_login_node({"squeue", "-h", "-t", "all", "-o", "%j"}).out; };
  work.write("base.hold", "");
  auto install = std::async(std::launch::async, [&] { return cairn({"install", "--file", "stack.toml", "--slurm"}); });
  EXPECT_TRUE(eventually([&] { return occurrences(queue(), "-+stacks\n") == 2; })) << queue();
  fs::remove(work.path("base.hold"));
  const Result result = install.get();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(occurrences(queue(), "-base\n"), 1U) << queue();
  EXPECT_EQ(installed(), "base kernels kernels");
}

}  // namespace
}  // namespace cairn
