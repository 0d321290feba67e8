#include <gtest/gtest.h>

#include "base/json.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

/// An MPI that bundles two libraries, and loads the module of a GPU runtime.
class HandingOn : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    describe("tiny", "", "");
    describe("runtime", R"(easybuild_name = "Runtime")", "[spack]\nnames = [\"runtime-dev\"]");
    describe_mpi(R"(bundled = [{ name = "pmix", version = "3.2.3" }, { name = "libjson" }])");
    ASSERT_EQ(cairn({"install", "ourmpi"}).err.find("error"), std::string::npos);
  }

  void describe(const std::string& name, const std::string& keys, const std::string& tables) const {
    package(name,
            fmt::format("{}\n{}\n[build]\nsystem = \"copy\"\ncopy = {{ file = \"share/{}\" }}", keys, tables, name),
            {{"file", name}, {"other", ""}});
  }

  void describe_mpi(const std::string& bundled) const {
    describe("ourmpi",
             "provides = [\"mpi\"]\ndepends = [\"tiny\", \"runtime\"]\nmodule.loads = [\"runtime\"]\n" + bundled, R"(
[variants]
slurm = { default = true }
gpu = { default = true }
private = { default = true }
[spack]
means = { "schedulers=slurm" = "+slurm" }
shares = "gpu")");
  }

  std::string location(const Strings& words) const {
    return std::string(trim(cairn(followed_by<std::string>({"location"}, words)).out));
  }

  Json json_from(const Strings& words) const { return Json::parse(cairn(words).out); }
};

TEST_F(HandingOn, SpackGetsExternalsUnderItsOwnNames) {
  const std::string yaml = cairn({"export", "spack", "ourmpi"}).out;
  EXPECT_EQ(yaml, fmt::format(R"(packages:
  runtime-dev:
    buildable: false
    externals:
    - spec: "runtime-dev@1.0"
      prefix: "{}"
  ourmpi:
    buildable: false
    externals:
    - spec: "ourmpi@1.0+gpu schedulers=slurm"
      prefix: "{}"
  mpi:
    require: "ourmpi"
)",
                              location({"runtime"}), location({"ourmpi"})));

  const Json plan = json_from({"--config", write("packages.yaml", yaml), "plan", "--json", "mpi"});
  EXPECT_EQ(plan.at("nodes").back().at("prefix"), location({"ourmpi"}));
}

TEST_F(HandingOn, EasyBuildGetsASectionForEachModule) {
  const auto section = [&](const std::string& name, const std::string& theirs) {
    return fmt::format("[{}]\nname = {}\nversion = 1.0\nprefix = \"{}\"\n",
                       json_from({"list", "--json", name}).at("stacks").at(0).at("module").get<std::string>(), theirs,
                       location({"--stack", name}));
  };
  EXPECT_EQ(cairn({"export", "EasyBuild", "ourmpi"}).out,
            section("runtime", "Runtime") + "\n" + section("ourmpi", "ourmpi"));
  EXPECT_EQ(cairn({"export", "conda", "ourmpi"}).status, 2);
}

TEST_F(HandingOn, ListFindsWhatIsBundled) {
  const auto holders = [&](const std::string& spec) {
    return json_from({"list", "--json", spec}).at("packages").size();
  };
  EXPECT_PRED2(contains, cairn({"list"}).out, "(bundles pmix@3.2.3, libjson)");
  EXPECT_EQ(holders("pmix@:3"), 1U);
  EXPECT_EQ(holders("pmix@4:"), 0U);
  EXPECT_EQ(holders("json@9"), 1U);

  describe_mpi(R"(bundled = [{ name = "romio", version = "3.4" }])");
  EXPECT_EQ(holders("romio"), 1U) << "what a recipe learns later counts for what is installed";
  remove_tree(path("repo/ourmpi"));
  EXPECT_EQ(holders("pmix"), 1U) << "so does what it knew at the time";
}

TEST_F(HandingOn, BillsOfMaterialsNameWhatIsBundled) {
  const Json cyclonedx = json_from({"audit", "ourmpi", "--sbom", "cyclonedx"});
  EXPECT_EQ(cyclonedx.at("metadata").at("component").at("components").at(0).at("purl"), "pkg:generic/pmix@3.2.3");
  const Json spdx = json_from({"audit", "ourmpi", "--sbom", "spdx"});
  const Json& pmix = spdx.at("packages").at(1);
  EXPECT_EQ(pmix.at("versionInfo"), "3.2.3");
  EXPECT_EQ(spdx.at("relationships").at(1), (Json{{"spdxElementId", spdx.at("packages").at(0).at("SPDXID")},
                                                  {"relationshipType", "CONTAINS"},
                                                  {"relatedSpdxElement", pmix.at("SPDXID")}}));
}

}  // namespace
}  // namespace cairn
