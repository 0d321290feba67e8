#include <gtest/gtest.h>

#include "base/json.hpp"
#include "cli/browser.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

class PlanCommandLine : public testing::Test {
 protected:
  PlanCommandLine() {
    copied_package(workspace, "app", R"(depends = ["net", "base", { spec = "gen", kind = "build" }]
[variants.gpu]
default = true
description = "work on the GPU"
[variants.log]
values = ["quiet", "debug"]
default = "quiet"
[variants.fabrics]
values = ["ofi", "ucx"]
multi = true
default = ["ucx"])",
                   {{"share/app", "app"}});
    copied_package(workspace, "net", R"(depends = ["base"]
proof = [{ file = "share/net", means = "</script><img src=x onerror=\"document.title='broken'\">" }]
[variants.fast]
default = true
description = "the fast path")",
                   {{"share/net", "net"}});
    copied_package(workspace, "gen", "depends = [\"base\"]", {{"share/gen", "gen"}});
    copied_package(workspace, "base", "", {{"share/base", "base"}});
  }

  Json planned(Strings arguments) const {
    arguments.insert(arguments.begin(), {"plan", "--json"});
    return Json::parse(cairn_says(workspace, arguments));
  }

  std::string actions(const Strings& arguments) const {
    const Json plan = planned(arguments);
    Strings parts;
    for (const Json& node : plan["nodes"]) parts.push_back(node.value("name", "") + " " + node.value("action", ""));
    return join(parts, ", ");
  }

  std::string refusal(const Strings& arguments) const {
    const Result result = workspace.cairn(arguments);
    return fmt::format("{} {}", result.status, result.err);
  }

  Workspace workspace;
};

TEST_F(PlanCommandLine, PrintsTheFixedFieldsAndWritesNothing) {
  const Json plan = planned({"app", "-gpu", "target=x86_64"});
  EXPECT_EQ(plan["format"], 1);
  const Json& app = plan["nodes"].back();
  EXPECT_EQ(app["name"], "app");
  EXPECT_EQ(app["version"], "1.0");
  EXPECT_EQ(app["variants"].dump(), R"({"fabrics":["ucx"],"gpu":false,"log":"quiet"})");
  EXPECT_EQ(app["target"], "x86_64");
  EXPECT_EQ(app["amdgpu_target"], Json::array());
  EXPECT_EQ(app["action"], "build");
  EXPECT_EQ(app["depends"].dump(), R"(["net","base","gen"])");
  EXPECT_EQ(planned({"app~gpu target=x86_64"}), plan);
  EXPECT_FALSE(fs::exists(workspace.path("root")));
}

TEST_F(PlanCommandLine, ReusesWhatIsInstalledAndFindsItByHash) {
  cairn_says(workspace, {"install", "net~fast"});
  EXPECT_EQ(actions({"app"}), "base installed, net installed, gen build, app build");
  EXPECT_EQ(actions({"app", "--fresh"}), "base installed, net build, gen build, app build");
  const std::string hash = planned({"net"})["nodes"].back()["hash"];
  EXPECT_EQ(actions({"app", "^/" + hash.substr(0, 7), "--fresh"}),
            "base installed, net installed, gen build, app build");
}

TEST_F(PlanCommandLine, InstallsALockFileWithoutRecipes) {
  workspace.write("site.toml", "specs = [\"net~fast\", \"gen\"]\n");
  const Json plan = planned({"--file", "site.toml", "--lock", "site.lock"});
  remove_tree(workspace.path("repo/net"));
  EXPECT_EQ(planned({"--lock", "site.lock"}), plan);
  cairn_says(workspace, {"install", "--lock", "site.lock"});
  EXPECT_EQ(listed(workspace), (Strings{"base@1.0", "gen@1.0", "net@1.0"}));

  EXPECT_EQ(refusal({"install", "gen", "--lock", "site.lock"}),
            "2 error: a lock file cannot be combined with specs or planning options\n"
            "hint: 'cairn plan SPEC --lock FILE' writes a new one\n");
  EXPECT_EQ(refusal({"plan", "gen", "--lock", "site.toml"}),
            "1 error: site.toml exists and is not a lock file\n"
            "hint: give --lock another name; a stack file goes to --file\n");
}

TEST_F(PlanCommandLine, AConflictNamesTheLinesOfAStackFile) {
  workspace.write("site.toml", "specs = [\n  \"app ^net+fast\",\n  \"net~fast\",\n]\n");
  EXPECT_EQ(refusal({"plan", "--file", "site.toml"}),
            R"(1 error: no setting of the variant 'fast' of net satisfies both requirements
  site.toml:2:3   ^net+fast
  site.toml:3:3   net~fast
hint: drop ~fast from net to get net@1.0+fast
)");
}

TEST_F(PlanCommandLine, BuildsFromACheckout) {
  workspace.write("work/share/base", "edited");
  cairn_says(workspace, {"install", "net", "--source", "base=work"});
  EXPECT_EQ(read_file(fs::path(cairn_says(workspace, {"location", "base"})) / "share/base"), "edited");
  EXPECT_EQ(actions({"net", "--source", "base=work"}), "base installed, net installed");
  EXPECT_EQ(actions({"net"}), "base build, net build");
  workspace.write("work/share/base", "edited again");
  EXPECT_EQ(actions({"net", "--source", "base=work"}), "base build, net build");
  EXPECT_EQ(refusal({"plan", "net", "--source", "work"}), "2 error: --source takes NAME=DIR, not 'work'\n");
}

TEST_F(PlanCommandLine, EstimatesGrowWithTheTargets) {
  copied_package(workspace, "blas", R"(device_code = true
depends = ["base"]
[cost]
cpu_seconds = 600
serial_seconds = 120
compile_mb = 1024
link_mb = 2048
stage_mb = 1000
install_mb = 100
inodes = 50
target_cpu_seconds = 480
target_link_mb = 1024
target_code_mb = 24)",
                 {{"share/blas", "blas"}});
  const auto estimate = [&](const std::string& targets, const char* memory) {
    const std::string text =
        cairn_says(workspace, {"plan", "blas", "amdgpu_target=" + targets, "-j8", "--memory", memory});
    return text.substr(text.find("time:"));
  };
  EXPECT_EQ(estimate("gfx90a", "16G"), R"(time:   about 3m00s with -j 8 (10m00s of CPU)
memory: 2.0 GiB for the largest job
disk:   100 MiB and 50 inodes installed; 1000 MiB for the largest build tree
not measured, so not counted: base)");
  EXPECT_EQ(estimate("gfx90a,gfx942", "2G"), R"(time:   about 10m00s with -j 8 (18m00s of CPU)
memory: 3.0 GiB for the largest job, which is over the limit of 2.0 GiB
disk:   124 MiB and 50 inodes installed; 1.0 GiB for the largest build tree
not measured, so not counted: base)");
}

TEST_F(PlanCommandLine, WhyShowsEveryChain) {
  EXPECT_EQ(cairn_says(workspace, {"why", "app", "~gpu", "base"}), R"(app@1.0 -> base@1.0
app@1.0 -> net@1.0 -> base@1.0
app@1.0 -(build)-> gen@1.0 -> base@1.0)");
  EXPECT_EQ(cairn_says(workspace, {"why", "app", "base", "--most", "1"}),
            "app@1.0 -> base@1.0\nand 2 more, none shorter; --most N shows them");
  EXPECT_EQ(refusal({"why", "net", "gen"}), "1 error: nothing leads from net@1.0 to gen\n");
  EXPECT_EQ(refusal({"why", "app"}),
            "2 error: why takes a spec, and then a package's name\nhint: cairn why openmpi+rocm llvm\n");
}

TEST_F(PlanCommandLine, GraphWritesDot) {
  EXPECT_EQ(cairn_says(workspace, {"graph", "net"}), R"(digraph plan {
  node [shape=box, style="rounded,filled", fontname=sans];
  "base" [label="base@1.0", tooltip="base@1.0", fillcolor="white"];
  "net" [label="net@1.0", tooltip="net@1.0+fast", fillcolor="white"];
  "net" -> "base";
})");
}

TEST_F(PlanCommandLine, ThePageShowsTheSelectedPackageInABrowser) {
  if (!host_has("chromium")) GTEST_SKIP() << "needs chromium";
  workspace.write("repo/app/recipe.toml",
                  replace_all(read_file(workspace.path("repo/app/recipe.toml")), "\"net\"", "\"net+fast\""));
  cairn_says(workspace, {"install", "net"});
  cairn_says(workspace, {"graph", "app", "target=x86_64:", "--change", "net~fast", "--to", "plan.html"});
  const std::string page = rendered_page(workspace, "plan.html#net&find=app&hide=installed");
  for (const char* part :
       {"<title>app@1.0</title>", "<a href=\"#app&amp;find=app&amp;hide=installed\" class=\"breaks near why\"",
        "<h2>net@1.0</h2>", "<dt>variants</dt><dd>+fast</dd>", " of CPU, measured</dd>",
        "<li>&lt;/script&gt;&lt;img src=x", "<code>share/net exists</code>",
        "2 of 4 packages. 1 found: ", "<h3>Why it is here</h3>"}) {
    EXPECT_TRUE(contains(page, part)) << part << " is not in\n" << page.substr(page.find("<body"));
  }
}

TEST(BuiltInRecipes, PlanTheLineFromAmdsOpenMpiGuide) {
  const Workspace workspace;
  const fs::path config = workspace.write("packages.yaml", R"(compilers:
- compiler:
    spec: gcc@8.3.1
    paths: {cc: /opt/gcc/bin/gcc, cxx: /opt/gcc/bin/g++, f77: /opt/gcc/bin/gfortran, fc: /opt/gcc/bin/gfortran}
- compiler:
    spec: aocc@3.1.0
    paths: {cc: /opt/aocc/bin/clang, cxx: /opt/aocc/bin/clang++, f77: /opt/aocc/bin/flang, fc: /opt/aocc/bin/flang}
packages:
  hcoll:
    externals:
    - {spec: hcoll@4.7, prefix: /opt/mellanox/hcoll}
  mxm:
    externals:
    - {spec: mxm@3.7, prefix: /opt/mellanox/mxm}
)");
  Strings arguments = split(
      "plan openmpi@4.0.5+cxx %aocc@3.1.0 target=zen3 fabrics=xpmem,knem,ucx,mxm,hcoll ^xpmem@2.6.5-36%gcc@8.3.1 "
      "target=zen ^knem@1.1.4%gcc@8.3.1 target=zen ^ucx@1.9.0%gcc@8.3.1 target=zen --json --config",
      " ");
  arguments.push_back(config);
  const Json plan = Json::parse(cairn_says(workspace, arguments));
  std::map<std::string, std::string> found;
  for (const Json& node : plan["nodes"]) {
    found[node.value("name", "")] =
        node.value("version", "") + " " +
        (node["action"] == "external" ? "external" : node.value("compiler", "") + " " + node.value("target", ""));
  }
  EXPECT_EQ(found["openmpi"], "4.0.5 aocc@3.1.0 zen3");
  EXPECT_EQ(found["xpmem"], "2.6.5-36 gcc@8.3.1 zen");
  EXPECT_EQ(found["knem"], "1.1.4 gcc@8.3.1 zen");
  EXPECT_EQ(found["ucx"], "1.9.0 gcc@8.3.1 zen");
  EXPECT_EQ(found["hcoll"], "4.7 external");
  EXPECT_EQ(found["mxm"], "3.7 external");
  EXPECT_EQ(plan["nodes"].back()["variants"]["fabrics"].dump(), R"(["hcoll","knem","mxm","ucx","xpmem"])");
}

TEST(BuiltInRecipes, AnotherGpuTargetRebuildsNeitherTheCompilerNorHeaders) {
  const Workspace workspace;
  const auto hashes = [&](const std::string& targets) {
    const Json plan =
        Json::parse(cairn_says(workspace, {"plan", "--json", "--untested",
                                           "rocm+libs target=x86_64 ^llvm+prebuilt amdgpu_target=" + targets}));
    std::map<std::string, std::string> result;
    for (const Json& node : plan["nodes"]) result[node.value("name", "")] = node.value("hash", "");
    return result;
  };
  const auto one = hashes("gfx90a");
  const auto two = hashes("gfx90a,gfx942");
  for (const char* name : {"llvm", "hip", "rocprim", "hipcub", "rocthrust"})
    EXPECT_EQ(one.at(name), two.at(name)) << name;
  for (const char* name : {"rocblas", "rocsparse", "rocrand"}) EXPECT_NE(one.at(name), two.at(name)) << name;
}

}  // namespace
}  // namespace cairn
