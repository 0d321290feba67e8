#include <gmock/gmock.h>

#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// Names and paths from the user that find nothing.
class Names : public testing::Test, protected Workspace {
 protected:
  Names() {
    greeting_package(*this, "fabric", "provides = ['network']");
    greeting_package(*this, "app", "depends = ['network']");
  }

  std::string refusal(const std::string& configuration) const {
    const Result result = cairn({"install", "app", "--config", write("site.toml", configuration)});
    EXPECT_NE(result.status, 0) << configuration;
    EXPECT_EQ(listed(*this), Strings());
    return result.err;
  }
};

TEST_F(Names, AnEmptyOptionDoesNotMeanTheDefault) {
  for (const char* option : {"--root", "--stage", "--config", "--mirror", "--cache", "--repo", "--lock"}) {
    const Result result = run({cairn_program(), "plan", "zlib", option, ""});
    EXPECT_EQ(result.status, 2) << option;
    EXPECT_THAT(result.err, HasSubstr(fmt::format("{} is given an empty value", option)));
  }
}

TEST_F(Names, AMisspeltPackageIsNotPassedOver) {
  EXPECT_EQ(
      refusal("[packages.fabirc]\nbuildable = false"),
      "error: " + path("site.toml").string() + ":1:1: there is no package 'fabirc'\nhint: did you mean 'fabric'?\n");
  EXPECT_THAT(refusal("packages.network.providers = ['fabrik']"), HasSubstr("there is no package 'fabrik'"));
}

TEST_F(Names, ARequiredProviderIsNeverReplaced) {
  const std::string message = "network must be vendor-net, and no recipe of that name provides it";
  EXPECT_THAT(refusal("packages.network.require = 'vendor-net'"), HasSubstr(message));
  write("packages.yaml", "packages:\n  network:\n    require: vendor-net\n");
  EXPECT_THAT(cairn({"plan", "app", "--config", "packages.yaml"}).err, HasSubstr(message));
}

TEST_F(Names, ADirectoryThatIsNotThereIsNamed) {
  for (const std::string key : {"upstreams", "sandbox_paths"})
    EXPECT_THAT(refusal(key + " = ['typo']"), HasSubstr(path("typo").string() + ", which does not exist"));
}

TEST_F(Names, AVariableInAPathIsFilledInOrRefused) {
  EXPECT_THAT(refusal("ccache = '$SCRATCH/cache'"), HasSubstr("uses $SCRATCH, which is not set"));
  environment["SCRATCH"] = path("scratch");
  write("site.toml", "root = '${SCRATCH}/cairn'");
  EXPECT_EQ(run({cairn_program(), "--config=site.toml", "--repo=repo", "--stage=stage", "install", "app"}).status, 0);
  EXPECT_TRUE(fs::exists(path("scratch/cairn/stacks/app")));
}

TEST_F(Names, TheLogOfABranchVersionIsFound) {
  package("app", built_by_make, {{"Makefile", "all:\n\techo telltale; false\n"}}, "main");
  EXPECT_EQ(cairn({"install", "app"}).status, 1);
  EXPECT_THAT(cairn_says(*this, {"log", "app"}), HasSubstr("telltale"));
}

}  // namespace
}  // namespace cairn
