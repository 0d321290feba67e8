#include <map>

#include <gmock/gmock.h>

#include "base/json.hpp"
#include "cli/browser.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The partitions `a` and `b` share `base`, and each has its own `app`. old.lock holds their plans.
class PartitionedSite : public testing::Test, protected Workspace {
 protected:
  PartitionedSite() {
    greeting_package(*this, "base", "cost.cpu_seconds = 100");
    release("1.0");
    site("'app'");
    says("plan --file site.toml --lock old.lock");
  }

  void release(const std::string& version) const {
    greeting_package(*this, "app",
                     "depends = ['base']\ndevice_code = true\ncost.cpu_seconds = 10\n"
                     "waive = [{ check = 'gpu-targets', match = '*', reason = 'a script' }]",
                     version);
  }

  void site(const std::string& specs,
            const std::map<std::string, std::string>& gpus = {{"a", "gfx90a"}, {"b", "gfx942"}}) const {
    std::string text = "unify = 'when_possible'\nspecs = [" + specs + "]\n";
    for (const auto& [name, gpu] : gpus) text += fmt::format("partitions.{}.spec = 'amdgpu_target={}'\n", name, gpu);
    write("site.toml", text);
  }

  std::string says(const std::string& words) const { return cairn_says(*this, split(words, " ")); }

  /// For each plan, its title and then the first cause of each package that differs.
  Strings differences(const std::string& operands) const {
    return texts_of(Json::parse(says("diff --json " + operands)).at("plans"), [](const Json& plan) {
      std::string line = plan.at("title");
      for (const Json& package : plan.at("packages"))
        line += fmt::format("; {} {}", package.value("name", ""), package.at("first_cause").value("text", ""));
      for (const Json& note : plan.at("notes")) line += "; " + note.get<std::string>();
      return line;
    });
  }
};

TEST_F(PartitionedSite, DiffComparesEachPartitionAndCountsASharedBuildOnce) {
  greeting_package(*this, "base", "cost.cpu_seconds = 100", "2.0");
  const std::string section = R"(Changed:
  build      base@2.0  version 1.0 -> 2.0
Changed only through a dependency:
  build      app@1.0   base: version 1.0 -> 2.0
Unchanged: 0

)";
  EXPECT_EQ(says("diff old.lock site.toml -j1"),
            "== a ==\n" + section + "== b ==\n" + section + "3 to build\ntime:   about 2m00s with -j 1 (2m00s of CPU)");
  EXPECT_THAT(says("diff old.lock site.toml --partition b"), testing::StartsWith(section + "2 to build\n"));
  EXPECT_THAT(cairn({"diff", "old.lock", "site.toml", "--partition", "c"}).err,
              HasSubstr("old.lock has no partition 'c'"));
}

TEST_F(PartitionedSite, DiffShowsPartitionsThatComeAndGo) {
  site("'app'", {{"b", "gfx942"}, {"c", "gfx950"}});
  EXPECT_THAT(differences("old.lock site.toml"), ElementsAre("b", "c (added); base needed by app; app requested",
                                                             "a (removed); base was needed by app; app was requested"));
  EXPECT_THAT(says("diff old.lock site.toml"), HasSubstr("\n1 to build\n"));

  says("plan app amdgpu_target=gfx942 --lock plain.lock");
  EXPECT_THAT(differences("plain.lock site.toml"),
              ElementsAre("b", "c; app amdgpu_target gfx942 -> gfx950; the stacks' amdgpu_target gfx942 -> gfx950"));
}

TEST_F(PartitionedSite, DiffTellsSeveralBuildsOfAPackageApart) {
  write("repo/app/recipe.toml", "summary = 's'\nversions = ['1.0', '2.0', '3.0']\nbuild.system = 'make'\n");
  site("'app@2', 'app@1'", {{"a", "gfx90a"}});
  says("plan --file site.toml --lock old.lock");
  site("'app@3', 'app@2'", {{"a", "gfx90a"}});
  EXPECT_THAT(differences("old.lock site.toml"),
              ElementsAre("a, app/3.0; app version 1.0 -> 3.0", "a, app/2.0; app/2.0 is no longer the default"));
}

TEST_F(PartitionedSite, DiffFindsAnInstalledStackInEachPartition) {
  says("install --lock old.lock");
  release("2.0");
  site("'app@2'", {{"a", "gfx90a"}, {"b", "gfx942"}, {"c", "gfx950"}});
  for (const std::string name : {"app", "app/1.0"}) {
    EXPECT_THAT(differences(name + " site.toml"), ElementsAre("a; app version 1.0 -> 2.0", "b; app version 1.0 -> 2.0",
                                                              "c (added); base needed by app; app requested"));
  }
  says("install app@2 --partition a --suffix test");
  EXPECT_THAT(says("diff app/1.0 app/2.0-test --partition a"), HasSubstr("note: module app/1.0 -> app/2.0-test\n"));
  EXPECT_THAT(cairn({"diff", "app/1.0", "app/2.0-test"}).err, HasSubstr("hint: give --partition"));
}

TEST_F(PartitionedSite, GcKeepsWhatAnyPartitionStillNeeds) {
  says("install --lock old.lock");
  release("2.0");
  says("install app@2 --partition b --no-default");
  EXPECT_THAT(says("gc --sources --logs"), AllOf(Not(HasSubstr("package")), Not(HasSubstr("source"))));
  EXPECT_EQ(paths_matching(path("root/logs"), "*.log").size(), 4U);
  says("uninstall app@1.0 amdgpu_target=gfx90a");
  EXPECT_THAT(says("gc --sources --logs"), AllOf(HasSubstr("removed 1 log "), Not(HasSubstr("source"))));
  says("uninstall app@1.0");
  EXPECT_THAT(says("gc --sources"), HasSubstr("removed 1 source "));
  EXPECT_EQ(flaws_of_root(path("root")), Strings());
}

TEST_F(PartitionedSite, LogTellsThePartitionsBuildsApart) {
  says("install --lock old.lock");
  for (const char* choice : {"--partition a", "--partition b", "amdgpu_target=gfx90a", "amdgpu_target=gfx942"}) {
    EXPECT_EQ(fs::path(says(fmt::format("log --path app {}", choice))).stem(),
              fs::path(says(fmt::format("location app {}", choice))).filename());
  }
  EXPECT_THAT(cairn({"log", "app", "amdgpu_target=gfx950"}).err, HasSubstr("nothing installed"));
}

TEST_F(PartitionedSite, GraphDrawsEachPartition) {
  EXPECT_THAT(says("graph --lock old.lock"),
              AllOf(HasSubstr("subgraph \"cluster a\" {"), HasSubstr("\"a: app\" -> \"a: base\""),
                    HasSubstr("\"b: app\" -> \"b: base\"")));
  EXPECT_THAT(says("graph --lock old.lock --partition b"), HasSubstr("\"app\" -> \"base\""));

  if (!host_has("chromium")) GTEST_SKIP() << "needs chromium";
  says("graph --lock old.lock --to site.html");
  EXPECT_THAT(rendered_page(*this, "site.html#app&partition=b"),
              AllOf(HasSubstr("<option>a</option><option>b</option>"), HasSubstr("<dd>gfx942</dd>"),
                    Not(HasSubstr("shared with"))));
}

}  // namespace
}  // namespace cairn
