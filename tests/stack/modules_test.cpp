#include "support/modules.hpp"

#include <random>

#include <gmock/gmock.h>

#include "site/site.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// The parameter is the tool's directory under modules/.
class ModuleTool : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (module_function(GetParam()).empty()) GTEST_SKIP() << "needs Lmod and tests/support/environment_modules.sh";
  }

  /// `changes` prints how the environment differs from what it was at the start, the tool's own books aside.
  std::string shell(const std::string& script) const {
    const std::string prelude =
        fmt::format(R"sh(
      {}
      state() {{ env | grep -vE '^(_|LMOD_|MODULE|LOADEDMODULES)' | sed 's/::$/:/' | sort; }}
      changes() {{ state | diff before -; env | grep ^__CAIRN; }}
      loaded() {{ echo "$LOADEDMODULES" | tr : '\n' | sed -E 's/-[a-z2-7]{{7}}$//' | sort | paste -sd' '; }}
      available() {{ module -t avail 2>&1 | grep -E '^\w+/.' | sed 's/(.*//' | sort | paste -sd' '; }}
      export MODULEPATH={}:$PWD/site/{}
      state >before
    )sh",
                    module_function(GetParam()), shell_quote((root_ / "modules" / GetParam()).string()), GetParam());
    const Result result = workspace_.run({"bash", "-c", prelude + script + "\ntrue"});
    errors_ = result.err;
    return result.out;
  }

  std::string says(const std::string& words) const { return cairn_says(workspace_, split(words, " ")); }

  /// The same command, for a shell.
  std::string cairn_line(const std::string& words) const {
    return fmt::format("{} --root root --stage stage --repo repo {} >/dev/null; ",
                       shell_quote(cairn_program().string()), words);
  }

  /// Two builds of `sdk`, each with an MPI; `bench`, which loads one; `app`, which just holds an sdk; and the site's
  /// sdk.
  void install_site() const {
    const std::string mpi =
        "depends = ['sdk']\nmodule = { family = 'mpi', loads = ['sdk'], set = { MPI_HOME = '{stack}' } }";
    greeting_package(workspace_, "comm", mpi);
    greeting_package(workspace_, "othercomm", mpi);
    greeting_package(workspace_, "bench", "depends = ['comm']\nmodule.loads = ['comm']");
    greeting_package(workspace_, "app", "depends = ['sdk']");
    greeting_package(workspace_, "mpiapp", "depends = ['comm']");
    install_sdk("2.0");
    says("install othercomm");
    install_sdk("1.0");
    says("install comm bench app mpiapp");
    const std::string prefix =
        workspace_.write("opt/bin/sdk", "#!/bin/sh\necho sdk site\n", 0755).parent_path().parent_path();
    workspace_.write("site/lua/sdk/site.lua",
                     fmt::format("setenv('SDK_PATH', '{0}')\nprepend_path('PATH', '{0}/bin')\n", prefix));
    workspace_.write("site/tcl/sdk/site",
                     fmt::format("#%Module\nconflict sdk\nsetenv SDK_PATH {0}\nprepend-path PATH {0}/bin\n", prefix));
  }

  void install_sdk(const std::string& version, const Strings& options = {}) const {
    copied_package(workspace_, "sdk", "[module]\nset = { SDK_PATH = \"{stack}\" }\nfamily = \"gpu-sdk\"",
                   {{"bin/sdk", "#!/bin/sh\necho sdk " + version + "\n"},
                    {"share/man/man1/sdk.1", ""},
                    {"lib/pkgconfig/sdk.pc", ""}},
                   version);
    cairn_says(workspace_, followed_by({"install", "sdk@" + version}, options));
  }

  Workspace workspace_;
  fs::path root_ = workspace_.path("root");
  mutable std::string errors_;  ///< Of the last script.
};

TEST_P(ModuleTool, LoadingSetsWhatExistsAndUnloadingRestoresAll) {
  install_sdk("1.0");
  const std::string tree = cairn_says(workspace_, {"location", "--stack", "sdk"});
  EXPECT_EQ(replace_all(shell("module load sdk; changes | grep '^>'; module unload sdk; changes"), tree, "TREE"),
            "> CMAKE_PREFIX_PATH=TREE\n> MANPATH=TREE/share/man:\n> PATH=TREE/bin:" + workspace_.environment["PATH"] +
                "\n> PKG_CONFIG_PATH=TREE/lib/pkgconfig\n> SDK_PATH=TREE\n");
  for (const char* manuals : {"/site/man", "/site/man:", ":/site/man"}) {
    workspace_.environment["SDK_PATH"] = "/opt/sdk";
    workspace_.environment["MANPATH"] = manuals;
    EXPECT_EQ(shell("module load sdk; echo $SDK_PATH; module unload sdk; changes"), tree + "\n") << manuals;
  }
}

TEST_P(ModuleTool, LoadingOneStackSwapsTheOther) {
  install_sdk("2.0");
  install_sdk("1.0");
  greeting_package(workspace_, "rival", "[module]\nfamily = \"gpu-sdk\"");
  cairn_says(workspace_, {"install", "rival"});
  workspace_.environment["SDK_PATH"] = "/opt/sdk:old";
  const std::string newer = module_of(workspace_, "sdk@2.0");
  EXPECT_EQ(
      shell("module load sdk; sdk; module load " + newer + "; sdk; echo $LOADEDMODULES; module unload sdk; changes"),
      "sdk 1.0\nsdk 2.0\n" + newer + "\n");
  EXPECT_EQ(shell("module load sdk; module load rival; loaded; module unload rival; changes"), "rival/1.0\n");
}

TEST_P(ModuleTool, ThePlainNameFollowsSwitchAndRollback) {
  install_sdk("1.0");
  install_sdk("2.0");
  EXPECT_EQ(shell("module load sdk; sdk"), "sdk 2.0\n");
  cairn_says(workspace_, {"switch", "--back", "sdk"});
  EXPECT_EQ(shell("module load sdk; sdk"), "sdk 1.0\n");
  cairn_says(workspace_, {"uninstall", "sdk@1.0"});
  EXPECT_EQ(shell("module load sdk; sdk"), "sdk 2.0\n");
}

TEST_P(ModuleTool, AModuleLoadsTheStackItWasBuiltWithAndEnvAgrees) {
  install_sdk("1.0");
  greeting_package(workspace_, "comm", "depends = [\"sdk\"]\n[module]\nloads = [\"sdk\"]");
  cairn_says(workspace_, {"install", "comm"});
  install_sdk("2.0");
  EXPECT_EQ(shell("module load comm; comm; sdk; module unload comm; changes"), "comm 1.0\nsdk 1.0\n");
  EXPECT_EQ(shell("module load sdk; module load comm; sdk"), "sdk 1.0\n");
  workspace_.write("env.sh", cairn_says(workspace_, {"env", "comm"}));
  EXPECT_EQ(shell("module load comm; state"), shell(". ./env.sh; state"));
}

TEST_P(ModuleTool, OddRootsAndValuesStayText) {
  const std::string value = R"(a "b" 'c' $HOME `touch x` $(touch x) [exit] ]] {x y} \n é; & #)";
  greeting_package(workspace_, "odd", "[module]\nset = { ODD = '''" + value + "''' }");
  root_ = workspace_.path("it's a \"root\" $x [y] é");
  const Strings cairn = {cairn_program(),        "--root", root_, "--stage", workspace_.path("stage"), "--repo",
                         workspace_.path("repo")};
  const std::string command = shell_line(cairn);
  const std::string show = R"(odd; printf '%s\n' "$ODD")";
  const std::string expected = "odd 1.0\n" + value + "\n";
  ASSERT_EQ(shell(command + " install odd >/dev/null"), "");
  EXPECT_EQ(shell("eval \"$(" + command + " env odd)\"; " + show), expected);
  EXPECT_EQ(shell(command + " run odd -- sh -c " + shell_quote(show)), expected);
  // Both tools expand a $ in MODULEPATH, which is no part of what cairn writes.
  fs::create_symlink(root_, workspace_.path("plain"));
  root_ = workspace_.path("plain");
  EXPECT_EQ(shell("module load odd; " + show + "; module unload odd; changes"), expected);
  EXPECT_FALSE(fs::exists(workspace_.path("x")));
}

TEST_P(ModuleTool, AvailShowsTheNamesThatUsersShouldLoadAndHashedOnesStillWork) {
  install_sdk("1.0");
  const std::string first_build = module_of(workspace_, "sdk");
  install_sdk("1.0", {"amdgpu_target=gfx90a"});
  install_sdk("1.0", {"amdgpu_target=gfx942", "--suffix", "mi300"});
  install_sdk("2.0", {"--no-default"});
  EXPECT_EQ(shell("available"), "sdk/1.0 sdk/1.0-mi300\n");
  const auto tree = [&](const std::string& spec) { return says("location --stack " + spec) + "\n"; };
  EXPECT_EQ(shell("for m in sdk sdk/1.0-mi300 sdk/1.0 sdk/2.0; do module load $m; echo $SDK_PATH; done"),
            tree("sdk amdgpu_target=gfx90a") + tree("sdk amdgpu_target=gfx942") + tree("sdk amdgpu_target=gfx90a") +
                tree("sdk@2.0"));
  EXPECT_EQ(shell("module load " + first_build + "; sdk"), "sdk 1.0\n");
  EXPECT_THAT(shell("module help sdk/1.0-mi300 2>&1"), HasSubstr("Start with:  sdk\nGPU targets: gfx942\n"));
  EXPECT_THAT(shell("module whatis sdk/1.0-mi300 2>&1"), HasSubstr("(GPU targets: gfx942)"));
}

TEST_P(ModuleTool, APackageThatIsOnlyStagedHasNoDefault) {
  install_sdk("1.0", {"--no-default"});
  says("gc");
  EXPECT_EQ(shell("available; module load sdk; loaded; module load sdk/1.0; loaded"), "\n\nsdk/1.0\n");
}

TEST_P(ModuleTool, AShellUnloadsTheBuildThatItLoadedThoughTheNameHasMovedOn) {
  install_site();
  const std::string printed = shell(
      "module load sdk/1.0 comm/1.0; old=$SDK_PATH$MPI_HOME; " + cairn_line("install sdk comm amdgpu_target=gfx942") +
      "module load app; test $old = $SDK_PATH$MPI_HOME && echo kept; module purge; changes; "
      "module load comm/1.0; echo $SDK_PATH");
  EXPECT_EQ(printed, "kept\n" + says("location --stack sdk amdgpu_target=gfx942") + "\n");
}

TEST_P(ModuleTool, AnMpiSurvivesLoadingItsOwnSdkButNeverSitsOnAnother) {
  install_site();
  EXPECT_EQ(shell("module load comm sdk; loaded; module load sdk/1.0; loaded"), "comm/1.0 sdk/1.0\ncomm/1.0 sdk/1.0\n");
  EXPECT_EQ(shell("module load sdk/1.0; module load comm; module unload comm; loaded"), "sdk/1.0\n");
  for (const std::string other : {"sdk/2.0", "sdk/site"}) {
    EXPECT_EQ(shell("module load bench; module load " + other + "; loaded"),
              GetParam() == "lua" ? other + "\n" : "bench/1.0 comm/1.0 sdk/1.0\n");
    EXPECT_THAT(errors_, HasSubstr(GetParam() == "lua" ? "Unloading comm/1.0" : "ERROR"));
  }
}

TEST_P(ModuleTool, AnApplicationLeavesTheUsersSdkAndMpiInCharge) {
  install_site();
  const std::string show = "; sdk; $SDK_PATH/bin/sdk; ";
  EXPECT_EQ(shell("module load app" + show + "module unload app; changes"), "sdk 1.0\nsdk 1.0\n");
  for (const std::string version : {"2.0", "site"}) {
    const std::string twice = fmt::format("sdk {0}\nsdk {0}\n", version);
    EXPECT_EQ(shell("module load sdk/" + version + " app mpiapp" + show + "app; mpiapp"),
              twice + "app 1.0\nmpiapp 1.0\n");
    EXPECT_EQ(shell("module load app sdk/" + version + "; module unload app" + show + "module unload sdk; changes"),
              twice);
  }
}

TEST_P(ModuleTool, NoOrderOfCommandsMixesStacksOrLeavesATrace) {
  install_site();
  const Strings commands = {"load sdk",
                            "load sdk/2.0",
                            "load sdk/site",
                            "load comm",
                            "load othercomm",
                            "load bench",
                            "load app",
                            "load mpiapp",
                            "unload sdk",
                            "unload comm",
                            "unload app",
                            "unload bench",
                            "unload mpiapp",
                            "switch sdk sdk/2.0",
                            "switch sdk sdk/site",
                            "switch comm othercomm",
                            "load comm sdk",
                            "purge",
                            GetParam() == "lua" ? "update" : "reload"};
  std::string script = R"sh(
    has() { [[ " $(loaded) " = *" $1"* ]]; }
    check() {
      [[ $(loaded) != *sdk/*sdk/* && $(loaded) != *comm/*comm/* ]] || echo twice
      ! has sdk/ || { has "sdk/$(sdk | cut -c5-)" && [[ $(command -v sdk) = "$SDK_PATH/bin/sdk" ]]; } || echo sdk
      ! has comm/ || { has sdk/1.0 && [[ $(command -v comm) = "$MPI_HOME/bin/comm" ]]; } || echo comm
      ! has othercomm/ || { has sdk/2.0 && [[ -e $MPI_HOME/bin/othercomm ]]; } || echo othercomm
      ! has bench/ || has comm/ || echo bench
      [[ $LOADEDMODULES ]] || changes
    }
    step() { module "$@"; past="$past; $*"; problem=$(check); [[ ! $problem ]] || { echo "$problem after$past"; exit; }; }
  )sh";
  const std::string asked = value_of(current_environment(), "CAIRN_TEST_MODULE_STEPS");
  std::mt19937 random(1);  // NOLINT: a fixed seed is the point.
  for (int step = 1; step <= (asked.empty() ? 48 : std::stoi(asked)); ++step)
    script += step % 12 == 0 ? "step purge; past=\n" : "step " + commands[random() % commands.size()] + "\n";
  EXPECT_EQ(shell(script + "echo done"), "done\n");
}

TEST_P(ModuleTool, ADeprecatedStackLoadsWithItsMessageAsText) {
  install_sdk("1.0");
  install_sdk("2.0");
  const std::string message = R"(use "2.0": $(touch x) [exit] ]] {a %s \n é)";
  cairn_says(workspace_, {"deprecate", "sdk@1.0", "--message", message});
  EXPECT_EQ(shell("available; module load sdk/1.0; echo $?; sdk; module unload sdk; changes"), "sdk/2.0\n0\nsdk 1.0\n");
  EXPECT_EQ(occurrences(errors_, "sdk/1.0 is deprecated: " + message), 1U) << errors_;
  EXPECT_FALSE(fs::exists(workspace_.path("x")));
  says("deprecate sdk@1.0 --undo");
  EXPECT_EQ(shell("available; module load sdk/1.0 2>&1"), "sdk/1.0 sdk/2.0\n");
}

TEST_P(ModuleTool, OneNameIsRightInEachPartition) {
  install_site();
  workspace_.write("site.toml",
                   "specs = ['comm']\npartitions.old.spec = 'amdgpu_target=gfx90a'\n"
                   "partitions.new.spec = 'amdgpu_target=gfx942'");
  says("install --file site.toml");
  for (const std::string partition : {"old", "new"}) {
    root_ = workspace_.path("root/partitions") / partition;
    EXPECT_EQ(shell("available; module load sdk/1.0 comm; echo $SDK_PATH"),
              "comm/1.0 sdk/1.0 sdk/site\n" + says("location --stack sdk --partition " + partition) + "\n");
  }
  EXPECT_NE(says("location --stack sdk --partition old"), says("location --stack sdk --partition new"));
}

INSTANTIATE_TEST_SUITE_P(Both, ModuleTool, testing::Values("lua", "tcl"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace cairn
