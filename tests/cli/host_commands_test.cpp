#include <gmock/gmock.h>

#include "support/builds.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

TEST(TargetsCommand, PrintsTheCanonicalList) {
  const Workspace workspace;
  workspace.write("sys/class/kfd/kfd/topology/nodes/1/properties", "gfx_target_version 90402\n");
  EXPECT_EQ(workspace.cairn({"targets", "MI250X;gfx908:XNACK-", "native"}).out, "gfx908:xnack-,gfx90a,gfx942\n");
  EXPECT_EQ(workspace.cairn({"targets", "gfx1030:xnack+"}).status, 2);
  EXPECT_EQ(Workspace().cairn({"targets", "native"}).status, 1);
}

TEST(TargetsCommand, OffersToMergeModes) {
  const Workspace workspace;
  const Result both = workspace.cairn({"targets", "gfx90a:xnack+,gfx90a:xnack-"});
  EXPECT_EQ(both.out, "gfx90a:xnack-,gfx90a:xnack+\n");
  EXPECT_THAT(both.err, HasSubstr("gfx90a serves both modes with less build time and size; --merge-xnack chooses it"));
  EXPECT_EQ(workspace.cairn({"targets", "--merge-xnack", "gfx90a:xnack+,gfx90a:xnack-"}).out, "gfx90a\n");
}

TEST(ExternalsCommand, WritesADeclarationThatDoctorThenChecks) {
  const Workspace workspace;
  workspace.package(
      "fabric", std::string("[external]\nversion_file = 'VERSION'\nversion_pattern = '([0-9.]+)'\n") + built_by_make,
      {{"Makefile", ""}});
  EXPECT_EQ(workspace.cairn({"externals", "fabric"}).status, 1);

  const std::string prefix = workspace.write("site/VERSION", "2.5\n").parent_path();
  const Result found = workspace.cairn({"externals", "fabric", "--path", "site", "--to", "root/config.toml"});
  EXPECT_EQ(found.out, "[[packages.fabric.externals]]\nspec = \"fabric@2.5\"\nprefix = \"" + prefix + "\"\n");
  EXPECT_THAT(workspace.cairn({"doctor"}).out, HasSubstr("ok       externals  fabric@2.5 at " + prefix + "\n"));

  workspace.write("site/VERSION", "3.0\n");
  EXPECT_THAT(workspace.cairn({"doctor"}).out, HasSubstr("problem  externals  the external fabric@2.5 is declared at " +
                                                         prefix + ", which holds version 3.0\n"));
}

TEST(DoctorCommand, NamesGpusLimitsAndMissingTools) {
  const Workspace workspace;
  for (const std::string node : {"1", "2"}) {
    workspace.write("sys/class/kfd/kfd/topology/nodes/" + node + "/properties", "gfx_target_version 90010\n");
  }
  const std::string limit = workspace.write("sys/fs/cgroup/memory.max", "536870912\n");
  workspace.package("odd", std::string(built_by_make) + "tools = ['no-such-tool']\n", {{"Makefile", ""}});
  const Result result = workspace.cairn({"doctor"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("ok       gpus       2 x gfx90a\n"));
  EXPECT_THAT(result.out, HasSubstr("ok       memory     " + format_size(512 * mebibyte) + ", set by " + limit + "\n"));
  EXPECT_THAT(result.out, HasSubstr("problem  tools      no no-such-tool, for odd\n"));
  EXPECT_FALSE(fs::exists(workspace.path("root")));
}

TEST(DoctorCommand, AToolForUntestedVersionsIsNoProblem) {
  const Workspace workspace;
  workspace.write("repo/odd/recipe.toml",
                  std::string("summary = 'odd'\nversions = [{ version = '1', untested = true }]\n") + built_by_make +
                      "tools = ['no-such-tool']\n");
  EXPECT_THAT(workspace.cairn({"doctor"}).out,
              HasSubstr("note     tools      no no-such-tool, for untested versions of odd\n"));
}

TEST(GcCommand, RemovesBuildTreesOnlyWhenAsked) {
  const Workspace workspace;
  workspace.package("broken", built_by_make, {{"Makefile", "all:\n\tfalse\n"}});
  ASSERT_EQ(workspace.cairn({"install", "broken"}).status, 1);
  const Paths trees = list_directory(list_directory(workspace.path("stage")).at(0));
  ASSERT_EQ(trees.size(), 1);

  EXPECT_EQ(workspace.cairn({"gc"}).out, "nothing to remove\n");
  EXPECT_THAT(lines_of(workspace.cairn({"gc", "--stages", "--dry-run"}).out),
              testing::ElementsAre("would remove leftover " + trees[0].string(), testing::StartsWith("would free ")));
  EXPECT_TRUE(fs::exists(trees[0]));
  EXPECT_EQ(workspace.cairn({"gc", "--stages"}).status, 0);
  EXPECT_FALSE(fs::exists(trees[0]));
}

}  // namespace
}  // namespace cairn
