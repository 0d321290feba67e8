#include <gtest/gtest.h>

#include "support/stacks.hpp"

namespace cairn {
namespace {

class SelfChecks : public testing::Test {
 protected:
  /// Each check "compiles" its script with a program of the stack.
  void install(const std::map<std::string, std::string>& scripts) const {
    std::string rules;
    for (const auto& [name, script] : scripts) {
      workspace_.write("repo/kit/" + name + ".sh", "#!/bin/sh\n" + script + "\n");
      rules += fmt::format(
          "[[checks]]\nname = \"{0}\"\nfiles = [\"{0}.sh\"]\nbuild = [[\"kit\", \"{0}.sh\", \"a.out\"]]\n"
          "run = [\"./a.out\", \"it's $x\"]\n",
          name);
    }
    copied_package(workspace_, "kit", rules, {{"bin/kit", "#!/bin/sh\n! grep typo \"$1\" && cp \"$1\" \"$2\"\n"}});
    cairn_says(workspace_, {"install", "kit"});
  }

  Workspace workspace_;
};

TEST_F(SelfChecks, SayWhatWasSkippedForLackOfAGpu) {
  install({{"cpu", "echo \"$1\""}, {"gpu", "exit 77"}});
  EXPECT_EQ(cairn_says(workspace_, {"test", "kit"}),
            "passed   kit/cpu\n  | it's $x\nskipped  kit/gpu: it builds and starts, but found no GPU to run on\n"
            "1 passed, 1 skipped for lack of a GPU, 0 failed");
  EXPECT_EQ(workspace_.cairn({"test", "kit", "--require-gpu"}).status, 1);
}

TEST_F(SelfChecks, FailuresAreToldApartAndReported) {
  install({{"a", "typo"}, {"b", "echo 41; exit 1"}, {"c", "kill -SEGV $$"}, {"d", "exec sleep 60"}});
  workspace_.environment["API_TOKEN"] = "hunter2";
  const Result result = workspace_.cairn({"test", "kit", "--report", "report.txt", "--time-limit", "2"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out,
            "failed   kit/a: it does not build: kit exited with status 1\n  | typo\n"
            "failed   kit/b: ./a.out exited with status 1\n  | 41\n"
            "failed   kit/c: ./a.out was killed by signal 11\n"
            "failed   kit/d: ./a.out did not end within 2 s\n"
            "0 passed, 0 skipped for lack of a GPU, 4 failed\n");
  const std::string report = read_file(workspace_.path("report.txt"));
  EXPECT_TRUE(contains(report, "stack " + module_of(workspace_, "kit"))) << report;
  EXPECT_TRUE(contains(report, "== kit/b: failed: ./a.out exited with status 1\n$ kit b.sh a.out\n")) << report;
  EXPECT_FALSE(contains(report, "hunter2"));
}

TEST_F(SelfChecks, AReportNamesNoUserAndNoDirectoryOfTheirs) {
  install({{"who", "echo \"$HOME/notes by ada in canada, adamant; -L$ROOT_OF_TEST/lib\""}});
  workspace_.environment["USER"] = "ada";
  workspace_.environment["HOME"] = workspace_.path("users/ada");
  workspace_.environment["ROOT_OF_TEST"] = workspace_.path("root");
  cairn_says(workspace_, {"test", "kit", "--report", "report.txt"});
  const std::string report = read_file(workspace_.path("report.txt"));
  EXPECT_TRUE(contains(report, "$HOME/notes by $USER in canada, adamant; -L$ROOT/lib\n")) << report;
  EXPECT_FALSE(contains(report, workspace_.path().string())) << report;
  EXPECT_FALSE(contains(report, "marked untested")) << report;
}

TEST_F(SelfChecks, AReportListsTheUntestedBuildsWithTheirSources) {
  install({{"cpu", "true"}});
  const fs::path recipe = workspace_.path("repo/kit/recipe.toml");
  write_file(recipe, replace_all(read_file(recipe), "version = \"1.0\"", "untested = true\nversion = \"2.0\""));
  cairn_says(workspace_, {"install", "kit@2.0", "--untested"});
  cairn_says(workspace_, {"test", "kit@2.0", "--report", "report.txt"});
  const std::string report = read_file(workspace_.path("report.txt"));
  const Strings lines = lines_of(report.substr(report.find("marked untested, but built to the end and audited:")));
  EXPECT_TRUE(lines.at(1).starts_with("  kit@2.0 /")) << report;
  ASSERT_TRUE(lines.at(2).starts_with("    source ")) << report;
  EXPECT_TRUE(contains(read_file(recipe), "\"" + split(lines.at(2), " ").at(1) + "\"")) << report;
}

TEST_F(SelfChecks, AnExportRunsElsewhereWithoutCairn) {
  install({{"cpu", "echo \"$1\""}, {"gpu", "exit $GPU_STATUS"}});
  EXPECT_EQ(cairn_says(workspace_, {"test", "kit", "--export", "out"}),
            "built    kit/cpu\nbuilt    kit/gpu\n2 built, 0 failed");
  fs::rename(workspace_.path("out"), workspace_.path("on a node"));
  const auto verdicts = [](const Result& result) { return result.out.substr(result.out.find("\n\n") + 2); };

  const Result skipping = workspace_.run({"env", "GPU_STATUS=77", "on a node/run.sh"});
  EXPECT_EQ(skipping.status, 0);
  EXPECT_EQ(verdicts(skipping),
            "passed   kit/cpu\n  | it's $x\nskipped  kit/gpu: it found no GPU to run on\n"
            "1 passed, 1 skipped for lack of a GPU, 0 failed\n");
  EXPECT_EQ(read_file(workspace_.path("on a node/report.txt")), skipping.out);

  fs::remove(workspace_.path("on a node/kit/cpu/a.out"));
  const Result failing = workspace_.run({"env", "GPU_STATUS=3", "on a node/run.sh", "--build"});
  EXPECT_EQ(failing.status, 1);
  EXPECT_EQ(verdicts(failing),
            "passed   kit/cpu\n  | it's $x\nfailed   kit/gpu: status 3\n"
            "1 passed, 0 skipped for lack of a GPU, 1 failed\n");
  EXPECT_EQ(workspace_.cairn({"test", "kit", "--export", "repo"}).err,
            "error: repo holds files that are not an earlier export\nhint: give --export a new or empty directory\n");
}

}  // namespace
}  // namespace cairn
