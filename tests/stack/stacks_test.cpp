#include "support/stacks.hpp"

#include <gtest/gtest.h>

#include "base/json.hpp"
#include "stack/stack.hpp"
#include "store/pin.hpp"
#include "support/builds.hpp"

namespace cairn {
namespace {

/// `app` needs `base` to run and `maker` to build.
class InstalledStacks : public testing::Test {
 protected:
  InstalledStacks() {
    greeting_package(workspace_, "maker");
    greeting_package(workspace_, "base");
    write_app("1.0");
  }

  void write_app(const std::string& version, const std::string& rules = "") const {
    greeting_package(workspace_, "app", R"(depends = ["base", { spec = "maker", kind = "build" }])" + rules, version);
  }

  std::string says(const std::string& words) const { return cairn_says(workspace_, split(words, " ")); }

  std::string refusal(const std::string& words) const {
    const Result result = workspace_.cairn(split(words, " "));
    EXPECT_EQ(result.status, 1);
    return result.err;
  }

  std::string hash(const std::string& spec) const { return short_hash(hash_in(location_of(workspace_, spec))); }

  void install_versions(const Strings& versions) const {
    for (const std::string& version : versions) {
      write_app(version);
      says("install app@" + version);
    }
  }

  Workspace workspace_;
  fs::path root_ = workspace_.path("root");
};

TEST_F(InstalledStacks, HoldWhatAPackageNeedsToRun) {
  says("install app");
  const fs::path tree = says("location --stack app");
  EXPECT_EQ(list_directory(tree / "bin"), (Paths{tree / "bin/app", tree / "bin/base"}));
  EXPECT_EQ(fs::canonical(root_ / "stacks/app"), fs::canonical(tree));
  EXPECT_EQ(says("location --stack base"), tree);
  EXPECT_EQ(says("env app"), fmt::format("export CMAKE_PREFIX_PATH={0}\"${{CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}}\"\n"
                                         "export PATH={0}/bin\"${{PATH:+:$PATH}}\"",
                                         tree.string()));
  EXPECT_EQ(says("run app -- base"), "base 1.0");
  EXPECT_EQ(says("run app -- echo [a,b] --json -- -rocm"), "[a,b] --json -- -rocm");
  EXPECT_EQ(workspace_.cairn({"run", "app", "--", "sh", "-c", "exit 7"}).status, 7);
}

TEST_F(InstalledStacks, AreListedWithTheInodesThatTheyUse) {
  says("install app");
  const Json listing = Json::parse(says("list --json"));
  EXPECT_EQ(listing["packages"][0]["prefix"], says("location app"));
  EXPECT_EQ(listing["stacks"][0]["current"], true);
  const Result counted = workspace_.run({"sh", "-c", "find root/store/* root/stacks/*-app-1.0 | wc -l"});
  EXPECT_EQ(listing["inodes"], std::stoi(counted.out));
}

TEST_F(InstalledStacks, DifferByGpuTargetsAndRulesWhileSharingPackages) {
  write_app("1.0", "\n[module]\nset = { TARGETS = \"{amdgpu_target}\" }");
  says("install app amdgpu_target=gfx90a");
  says("install app amdgpu_target=gfx942");
  EXPECT_EQ(says("run app -- printenv TARGETS"), "gfx942");
  EXPECT_EQ(says("run app amdgpu_target=mi250x -- printenv TARGETS"), "gfx90a");
  workspace_.write("repo/app/recipe.toml",
                   replace_all(read_file(workspace_.path("repo/app/recipe.toml")), "TARGETS", "GPUS"));
  says("install app amdgpu_target=gfx942");
  EXPECT_EQ(listed(workspace_, "stacks").size(), 3U);

  says("uninstall app amdgpu_target=gfx90a");
  EXPECT_EQ(listed(workspace_, "stacks").size(), 2U);
  refusal("uninstall app amdgpu_target=gfx90a");
  EXPECT_EQ(listed(workspace_), (Strings{"app@1.0", "base@1.0", "maker@1.0"}));
}

TEST_F(InstalledStacks, SwitchAndRollBackStepByStep) {
  install_versions({"1.0", "3.0", "2.0"});
  EXPECT_EQ(says("location app"), says("location app@2.0"));
  EXPECT_EQ(says("switch --back app"), "app is now " + module_of(workspace_, "app@3.0"));
  says("switch --back app");
  EXPECT_EQ(says("run app -- app"), "app 1.0");
  EXPECT_EQ(refusal("switch --back app"), "error: no stack is left that was current before " +
                                              module_of(workspace_, "app") +
                                              "\nhint: 'cairn switch SPEC' chooses any that is installed\n");
  says("switch app@2.0");
  says("switch --back app");
  EXPECT_EQ(says("run app -- app"), "app 1.0");
}

TEST_F(InstalledStacks, UninstallNeverGuesses) {
  install_versions({"1.0", "2.0"});
  const Json app = Json::parse(says("list app --json"))["packages"][0];
  const std::string choices =
      fmt::format("%{} target={}", app["compiler"].get<std::string>(), app["target"].get<std::string>());
  EXPECT_EQ(refusal("uninstall app"),
            fmt::format("error: 'app' could mean any of these:\n  app@1.0 /{0} {2}\n  app@2.0 /{1} {2}\n"
                        "hint: add the /HASH of one to the spec, or give --all\n",
                        hash("app@1.0"), hash("app@2.0"), choices));
  EXPECT_EQ(refusal("uninstall apq"),
            "error: nothing installed in " + root_.string() + " matches 'apq'\nhint: did you mean 'app'?\n");
  says("uninstall app --all");
  EXPECT_EQ(listed(workspace_), (Strings{"base@1.0", "maker@1.0"}));
  EXPECT_EQ(list_directory(root_ / "stacks"), Paths{});
  EXPECT_EQ(list_directory(root_ / "modules/lua"), Paths{});
  EXPECT_EQ(list_directory(root_ / "modules/tcl"), Paths{});
}

TEST_F(InstalledStacks, UninstallRefusesWhileDependentsNeedIt) {
  says("install app");
  EXPECT_EQ(
      refusal("uninstall base"),
      fmt::format("error: cannot uninstall base@1.0 /{}, since these need it:\n  package app@1.0 /{}\n  module  {}\n"
                  "hint: --dependents uninstalls them too\n",
                  hash("base"), hash("app"), module_of(workspace_, "app")));
  says("uninstall base --dependents --dry-run");
  EXPECT_EQ(listed(workspace_).size(), 3U);
  says("uninstall base --dependents");
  EXPECT_EQ(listed(workspace_), Strings{"maker@1.0"});
}

TEST_F(InstalledStacks, GcSparesStacksAndRunningInstalls) {
  install_versions({"1.0", "2.0"});
  const fs::path abandoned = workspace_.write("root/store/aaaaaaaaaaaaaaaaaaaa-half-1.0/file", "");
  const fs::path foreign = workspace_.write("root/store/README", "");
  {
    const Pin pin(Store({.root = root_}), recorded_plan(location_of(workspace_, "app")), {});
    EXPECT_EQ(lines_of(says("gc")).front(), "removed leftover " + abandoned.parent_path().string());
    EXPECT_EQ(refusal("uninstall maker"),
              fmt::format("error: maker@1.0 /{} is in use by an install or by 'cairn run': {}\n"
                          "hint: try again once it has ended\n",
                          hash("maker"), Holder::self().str()));
  }
  says("gc");
  EXPECT_EQ(listed(workspace_), (Strings{"app@1.0", "app@2.0", "base@1.0"}));
  EXPECT_TRUE(fs::exists(foreign));
  EXPECT_EQ(occurrences(workspace_.cairn({"install", "app@2.0"}).err, "built"), 0U);
}

TEST_F(InstalledStacks, ALoadedStackCannotGoBeforeItsLoader) {
  write_app("1.0", "\n[module]\nloads = [\"base\"]");
  says("install app");
  const fs::path tree = says("location --stack app");
  EXPECT_EQ(list_directory(tree / "bin"), Paths{tree / "bin/app"});
  EXPECT_EQ(
      refusal("uninstall /" + hash_in(says("location --stack base"))),
      fmt::format(
          "error: cannot uninstall {}, since these need it:\n  module  {}\nhint: --dependents uninstalls them too\n",
          module_of(workspace_, "base"), module_of(workspace_, "app")));
}

TEST_F(InstalledStacks, AnExternalLoadsNothingThoughItsRecipeWould) {
  write_app("1.0", "\n[module]\nloads = [\"base\"]");
  workspace_.write("opt/bin/app", "#!/bin/sh\necho external\n", 0755);
  workspace_.write("root/config.toml", "packages.app.externals = [{ spec = 'app@1.0', prefix = '../opt' }]");
  says("install app");
  EXPECT_EQ(says("run app -- app"), "external");
}

TEST_F(InstalledStacks, AUserExtendsASiteRootWithoutTouchingIt) {
  says("install base");
  fs::rename(root_, workspace_.path("site"));
  const auto site_state = [&] { return workspace_.run({"find", "site", "-printf", "%p %T@\n"}).out; };
  const std::string before = site_state();
  const std::string config =
      "--config " +
      workspace_.write("user.toml", "upstreams = [\"" + workspace_.path("site").string() + "\"]").string();

  EXPECT_EQ(refusal(config + " uninstall base"),
            fmt::format("error: base@1.0 /{} belongs to the upstream root {}\nhint: only that root's owner can remove "
                        "it, with --root\n",
                        short_hash(hash_in(says(config + " location base"))), workspace_.path("site").string()));
  says(config + " install app");
  EXPECT_EQ(listed(workspace_), (Strings{"app@1.0", "maker@1.0"}));
  says(config + " gc");
  says(config + " switch base");
  EXPECT_EQ(says(config + " run app -- base"), "base 1.0");
  EXPECT_EQ(site_state(), before);
}

TEST_F(InstalledStacks, AreReadableByTheGroupWhateverTheUmask) {
  const fs::path config = workspace_.write("site.toml", "mode = \"2775\"\n");
  const Result result = workspace_.run({"sh", "-c", R"(umask 077; exec "$@")", "sh", cairn_program(), "--root", "root",
                                        "--repo", "repo", "--stage", "stage", "--config", config, "install", "app"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(
      workspace_.run({"find", "root", "-type", "d", "!", "-perm", "-775", "-o", "-type", "f", "!", "-perm", "-444"})
          .out,
      "");
}

}  // namespace
}  // namespace cairn
