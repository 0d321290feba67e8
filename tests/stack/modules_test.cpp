#include <gtest/gtest.h>

#include "site/site.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// Runs shell scripts under a real module tool; the parameter is its directory under modules/.
class ModuleTool : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string lmod = "/usr/share/lmod/lmod/libexec/lmod";
    const std::string modulecmd = value_of(current_environment(), "CAIRN_TEST_MODULECMD");
    if (GetParam() == "lua" && !fs::exists(lmod)) GTEST_SKIP() << "needs Lmod";
    if (GetParam() == "tcl" && modulecmd.empty()) GTEST_SKIP() << "see tests/support/environment_modules.sh";
    tool_ = GetParam() == "lua" ? shell_quote(lmod) : "tclsh " + shell_quote(modulecmd);
  }

  /// `changes` prints how the environment differs from what it was at the start, the tool's own books aside.
  std::string shell(const std::string& script) const {
    const std::string prelude = fmt::format(R"sh(
      module() {{ eval "$({} bash "$@")"; }}
      state() {{ env | grep -vE '^(_|LMOD_|MODULE|LOADEDMODULES)' | sed 's/::$/:/' | sort; }}
      changes() {{ state | diff before -; }}
      export MODULEPATH={} LMOD_IGNORE_CACHE=1
      state >before
    )sh",
                                            tool_, shell_quote((root_ / "modules" / GetParam()).string()));
    const Result result = workspace_.run({"bash", "-c", prelude + script});
    return result.out + (result.status == 0 ? "" : result.err);
  }

  void install_sdk(const std::string& version) const {
    copied_package(workspace_, "sdk", "[module]\nset = { SDK_PATH = \"{stack}\" }\nfamily = \"gpu-sdk\"",
                   {{"bin/sdk", "#!/bin/sh\necho sdk " + version + "\n"},
                    {"share/man/man1/sdk.1", ""},
                    {"lib/pkgconfig/sdk.pc", ""}},
                   version);
    cairn_says(workspace_, {"install", "sdk@" + version});
  }

  Workspace workspace_;
  fs::path root_ = workspace_.path("root");
  std::string tool_;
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
  EXPECT_EQ(shell("module load sdk; module load rival; echo $LOADEDMODULES; module unload rival; changes"),
            module_of(workspace_, "rival") + "\n");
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

INSTANTIATE_TEST_SUITE_P(Both, ModuleTool, testing::Values("lua", "tcl"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace cairn
