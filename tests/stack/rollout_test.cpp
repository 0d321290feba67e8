#include <gmock/gmock.h>

#include "base/json.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A site with the partitions `old` and `new`, whose `app` loads `sdk`.
class Rollouts : public testing::Test, protected Workspace {
 protected:
  Rollouts() {
    greeting_package(*this, "sdk", "module.set = { GPUS = '{amdgpu_target}' }");
    release("1.0");
    write_site("specs = ['sdk', 'app']");
  }

  void release(const std::string& version, const std::string& name = "app") const {
    greeting_package(*this, name, name == "app" ? "depends = ['sdk']\nmodule.loads = ['sdk']" : "", version);
  }

  void write_site(const std::string& specs) const {
    write("site.toml", specs +
                           "\n[partitions.old]\nspec = 'amdgpu_target=mi250x'\n"
                           "[partitions.new]\nspec = 'amdgpu_target=gfx942'\n");
  }

  std::string says(const std::string& words) const { return cairn_says(*this, split(words, " ")); }
  std::string refusal(const std::string& words) const { return cairn(split(words, " ")).err; }

  /// What the default of each partition prints.
  std::string defaults(const std::string& name = "app") const {
    return run({"sh", "-c",
                fmt::format("for p in old new; do root/partitions/$p/stacks/{0}/bin/{0}; done | paste -sd,", name)})
        .out;
  }

  std::string module_files() const { return run({"sh", "-c", "grep -r . root/partitions/*/modules | sort"}).out; }

  /// The hashed module that has a name, for each tree that gives the name.
  Strings holders_of(const std::string& name) const {
    Strings holders;
    const Json listing = Json::parse(says("list --json"));
    for (const Json& stack : listing.at("stacks")) {
      for (const Json& module : stack.at("modules")) {
        if (module.at("name") == name) holders.push_back(stack.at("module"));
      }
    }
    return holders;
  }

  void TearDown() override { EXPECT_EQ(flaws_of_root(path("root")), Strings()); }
};

TEST_F(Rollouts, OneLockFileBuildsEveryPartitionAndSharesPackages) {
  EXPECT_THAT(says("plan --file site.toml --lock site.lock"),
              HasSubstr("in all: 2 to build; 2 of 2 packages are shared"));
  EXPECT_EQ(Json::parse(says("plan --lock site.lock --partition new --json")).at("amdgpu_target"), Json({"gfx942"}));
  remove_tree(path("repo/app"));
  EXPECT_EQ(occurrences(refusal("install --lock site.lock"), "built in"), 2U);
  EXPECT_EQ(defaults(), "app 1.0,app 1.0\n");
  EXPECT_THAT(says("env app --partition old"), HasSubstr("GPUS=gfx90a"));
  EXPECT_THAT(says("env app --partition new"), HasSubstr("GPUS=gfx942"));
  EXPECT_THAT(refusal("env app"), HasSubstr("or give --partition new or old"));

  const std::string before = module_files();
  EXPECT_EQ(says("gc"), "nothing to remove");
  EXPECT_EQ(module_files(), before);
  EXPECT_EQ(list_directory(path("root/modules")), Paths());
}

TEST_F(Rollouts, APartitionIsChosenByName) {
  says("install --file site.toml --partition new");
  EXPECT_EQ(names_in(path("root/partitions")), Strings{"new"});
  greeting_package(*this, "extra", "depends = ['sdk']");
  EXPECT_THAT(says("install extra --partition new"), HasSubstr("partitions/new/modules/lua && module load extra/1.0"));
  EXPECT_THAT(says("env extra"), HasSubstr("GPUS=gfx942"));

  EXPECT_EQ(refusal("plan --file site.toml --partition NEW"),
            "error: site.toml has no partition 'NEW'\nhint: did you mean 'new'?\n");
  EXPECT_THAT(refusal("install extra --partition old"), HasSubstr("has no partition 'old'\nhint: it has new\n"));
  EXPECT_EQ(refusal("why --file site.toml sdk"),
            "error: this command takes one plan, and the file gives 2\nhint: choose one with --partition: old, new\n");
}

TEST_F(Rollouts, AnEditedPartitionInALockFileIsRefused) {
  says("plan --file site.toml --lock site.lock");
  const std::string lock = read_file(path("site.lock"));
  write("site.lock", replace_all(lock, "\"old\"", "\"other\""));
  EXPECT_THAT(refusal("install --lock site.lock"), HasSubstr("does not match its checksum"));
  write("site.lock", replace_all(lock, "\"old\"", "\"../..\""));
  EXPECT_THAT(refusal("install --lock site.lock"), HasSubstr("'../..' cannot be a partition's name"));
}

TEST_F(Rollouts, AStagedFileChangesNothingUntilItIsSwitchedAsAWhole) {
  says("install --file site.toml");
  release("2.0");
  says("plan --file site.toml --lock next.lock");
  says("install --lock next.lock --no-default --partition old");
  EXPECT_THAT(refusal("switch --lock next.lock"),
              HasSubstr("app@2.0 is not installed in new, so nothing was switched"));
  EXPECT_THAT(says("install --lock next.lock --no-default"), HasSubstr("it is staged"));
  says("gc");
  EXPECT_EQ(defaults(), "app 1.0,app 1.0\n");
  says("switch --file site.toml");
  EXPECT_EQ(defaults(), "app 2.0,app 2.0\n");
  says("switch --back app --partition new");
  EXPECT_EQ(defaults(), "app 2.0,app 1.0\n");
  says("install --lock next.lock");
  EXPECT_EQ(defaults(), "app 2.0,app 1.0\n");
}

TEST_F(Rollouts, GoingBackUndoesOnlyWhatTheLastRolloutChanged) {
  release("1.0", "tool");
  write_site("specs = ['app', 'tool']");
  says("install --file site.toml");
  release("2.0", "tool");
  says("install --file site.toml");
  release("2.0");
  says("install --file site.toml");
  says("switch --back --file site.toml");
  EXPECT_EQ(defaults() + defaults("tool"), "app 1.0,app 1.0\ntool 2.0,tool 2.0\n");
  says("switch --back --file site.toml");
  EXPECT_EQ(defaults() + defaults("tool"), "app 1.0,app 1.0\ntool 1.0,tool 1.0\n");
  EXPECT_THAT(refusal("switch --back --file site.toml"), HasSubstr("no stack is left"));
}

TEST_F(Rollouts, ARebuildTakesTheNameOnlyOnceItIsPromotedAndGivesItBack) {
  for (const std::string suffix : {"", "-debug"}) {
    const std::string options = suffix.empty() ? "" : " --suffix debug cflags=-g";
    says("plan sdk amdgpu_target=gfx906 --lock first.lock" + options);
    says("plan sdk amdgpu_target=gfx908 --lock second.lock" + options);
    says("install --lock first.lock");
    const Strings first = holders_of("sdk/1.0" + suffix);
    says("install --lock second.lock --no-default");
    EXPECT_EQ(holders_of("sdk/1.0" + suffix), first);
    says("switch --lock second.lock");
    EXPECT_THAT(holders_of("sdk/1.0" + suffix), testing::AllOf(testing::SizeIs(1), Not(first)));
    says("switch --back --lock second.lock");
    says("install --lock second.lock");
    EXPECT_EQ(holders_of("sdk/1.0" + suffix), first);
    EXPECT_EQ(Strings{module_of(*this, "sdk")}, holders_of("sdk/1.0"));
  }
}

TEST_F(Rollouts, AStagedStackDoesNotInheritTheDefault) {
  says("install app");
  release("2.0");
  says("install app --no-default");
  says("uninstall app@1.0");
  says("gc");
  EXPECT_FALSE(fs::exists(path("root/stacks/app")));
  says("install app");
  EXPECT_EQ(run({"root/stacks/app/bin/app"}).out, "app 2.0\n");
}

TEST_F(Rollouts, PartitionsWithTheSameSpecShareAStackAndLoseItTogether) {
  write("site.toml", "specs = ['app']\npartitions.old.spec = ''\npartitions.new.spec = ''");
  says("install --file site.toml");
  EXPECT_EQ(defaults(), "app 1.0,app 1.0\n");
  EXPECT_THAT(refusal("uninstall app --partition old"), HasSubstr("is not the partition old's alone"));
  says("uninstall sdk --dependents");
  EXPECT_EQ(run({"find", "root/partitions", "!", "-type", "d", "!", "-name", "partition.json"}).out, "");
}

TEST_F(Rollouts, APartitionsStackCanBeUninstalledAlone) {
  says("install --file site.toml");
  says("uninstall app --partition old");
  EXPECT_EQ(defaults(), "app 1.0\n");
  EXPECT_EQ(listed(*this), (Strings{"app@1.0", "sdk@1.0"}));
}

TEST_F(Rollouts, ANameThatTheSiteHasTakenStaysTheSites) {
  const Paths files = {write("root/modules/lua/sdk/1.0.lua", "-- ours"),
                       write("root/modules/lua/.modulerc.lua", "-- ours")};
  const std::string advice = says("install sdk");
  EXPECT_THAT(advice, HasSubstr("module load " + module_of(*this, "sdk")));
  says("uninstall sdk");
  for (const fs::path& file : files) EXPECT_EQ(read_file(file), "-- ours");
}

TEST_F(Rollouts, AnEarlierReleasesRootGainsNamesAndKeepsItsHashedOnes) {
  fs::copy(source_directory() / "tests/fixtures/format-1", path(),
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  const std::string hashed = module_of(*this, "app");
  says("gc");
  EXPECT_EQ(fs::read_symlink(path("root/modules/lua/app/default")), "1.0.lua");
  EXPECT_THAT(read_file(path("root/modules/tcl/app/.version")), HasSubstr("module-alias \"app/1.0\" \"" + hashed));
  EXPECT_TRUE(fs::exists(path("root/modules/lua/" + hashed + ".lua")));
}

TEST_F(Rollouts, GcRestoresModulesThatHaveLostTheirFilesAndTheirRecord) {
  says("install app");
  const std::string earlier = module_of(*this, "app");
  release("2.0");
  says("install app");
  for (const char* lost : {"root/modules", "root/stacks/.app.modules.json"}) remove_tree(path(lost));
  says("gc");
  EXPECT_EQ(fs::read_symlink(path("root/modules/lua/app/default")), "2.0.lua");
  EXPECT_EQ(says("switch --back app"), "app is now " + earlier);
}

TEST_F(Rollouts, AUserBuildsForAPartitionOfTheSitesRoot) {
  says("install --file site.toml");
  fs::rename(path("root"), path("site"));
  write("root/config.toml", "upstreams = ['../site']");
  greeting_package(*this, "mine", "depends = ['sdk']");
  EXPECT_EQ(occurrences(refusal("install mine --partition new"), "built in"), 1U);
  EXPECT_THAT(says("env mine"), HasSubstr("GPUS=gfx942"));
  EXPECT_THAT(says("env app --partition old"), HasSubstr("GPUS=gfx90a"));
  says("uninstall mine");
}

TEST_F(Rollouts, AFailureInOnePartitionIsNamedAndKeepGoingBuildsTheOthers) {
  package("broken", built_by_make, {{"Makefile", "all:\n\tfalse\n"}});
  write("site.toml",
        "partitions.old = { spec = '', specs = ['broken'] }\npartitions.new = { spec = '', specs = ['app'] }");
  EXPECT_THAT(refusal("install --file site.toml"), HasSubstr("error: partition old: "));
  EXPECT_EQ(listed(*this), Strings());
  EXPECT_EQ(cairn({"install", "--file", "site.toml", "--keep-going"}).status, 1);
  EXPECT_EQ(defaults(), "app 1.0\n");
}

TEST_F(Rollouts, SlurmsOwnJobsPublishEachPartition) {
  const std::string cluster = source_directory() / "tests/support/slurm_cluster.sh";
  if (run({cluster, "check"}).status != 0) GTEST_SKIP() << "needs Slurm, munge and namespaces";
  ASSERT_EQ(run({cluster, "start", path("slurm")}).status, 0);
  const auto on_login_node = [&](const std::string& script) {
    const std::string tool = shell_line({cairn_program(), "--root", "root", "--stage", "stage", "--repo", "repo",
                                         "--config", no_sandbox_config(*this)});
    const Result result = run({cluster, "run", path("slurm"), "sh", "-ec", replace_all(script, "cairn", tool)});
    EXPECT_EQ(result.status, 0) << result.err;
  };
  on_login_node(
      "cairn install --file site.toml --slurm --detach; timeout 120 sh -c 'while squeue -h | grep -q .; do sleep 0.3; "
      "done'");
  EXPECT_EQ(defaults(), "app 1.0,app 1.0\n");

  // With device code, each partition has a build of its own to follow.
  greeting_package(*this, "app",
                   "device_code = true\nwaive = [{ check = 'gpu-targets', match = '*', reason = 'a script' }]", "2.0");
  on_login_node("cairn install --file site.toml --slurm --no-default");
  EXPECT_EQ(defaults(), "app 1.0,app 1.0\n");
  says("switch --file site.toml");
  EXPECT_EQ(defaults(), "app 2.0,app 2.0\n");
  run({cluster, "stop", path("slurm")});
}

}  // namespace
}  // namespace cairn
