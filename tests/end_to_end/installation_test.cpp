#include <gtest/gtest.h>

#include "binary/run_path.hpp"
#include "support/builds.hpp"

namespace cairn {

TEST(OwnInstallation, TakesNoLibraryFromTheCurrentDirectory) {
  for (const char* name : {"cairn", "cairn-step"}) {
    for (const std::string& entry : read_run_path(cairn_program().parent_path() / name)) {
      EXPECT_TRUE(entry.starts_with('/') || entry.starts_with("$ORIGIN/")) << name << " has '" << entry << "'";
    }
  }
}

TEST(OwnInstallation, CanBeMovedAndInstallsAPackage) {
  if (!host_has("cmake")) GTEST_SKIP() << "cmake is not installed";
  const Workspace workspace;
  const fs::path build = cairn_program().parent_path().parent_path();
  const Result installed = workspace.run({"cmake", "--install", build, "--prefix", workspace.path("first")});
  ASSERT_EQ(installed.status, 0) << installed.err;
  fs::rename(workspace.path("first"), workspace.path("moved"));
  EXPECT_EQ(read_run_path(workspace.path("moved/bin/cairn")), Strings{"$ORIGIN/../lib/cairn"});
  for (const char* file : {"man/man1/cairn.1", "bash-completion/completions/cairn", "zsh/site-functions/_cairn"}) {
    EXPECT_FALSE(read_file(workspace.path("moved/share") / file).empty()) << file;
  }

  const std::string recipe = workspace.run({"moved/bin/cairn", "info", "zlib"}).out;
  EXPECT_TRUE(contains(recipe, workspace.path("moved/share/cairn/recipes/zlib").string())) << recipe;
  workspace.package("small", built_by_make, {{"Makefile", "all:\ninstall:\n\ttouch $(PREFIX)/file\n"}});
  const Result result =
      workspace.run({"moved/bin/cairn", "install", "small", "--repo=repo", "--root=root", "--stage=stage"});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST(OwnInstallation, LendsBinutilsToAHostWithoutThem) {
  if (!host_has_sandbox() || !fs::exists("/usr/bin/ar")) GTEST_SKIP() << "needs bubblewrap, to hide /usr/bin/ar";
  Workspace workspace;
  workspace.environment["PATH"] +=
      ":" + workspace.write("conda/bin/ar", "#!/bin/sh\necho lent\n", 0755).parent_path().string();
  workspace.package("archived", built_by_make, {{"Makefile", "all:\ninstall:\n\tar >$(PREFIX)/said\n"}});
  const Result result = workspace.run(
      {"bwrap", "--dev-bind", "/", "/", "--dev-bind", "/dev/null", fs::canonical("/usr/bin/ar"), cairn_program(),
       "install", "archived", "--repo=repo", "--root=root", "--stage=stage", "--config", no_sandbox_config(workspace)});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_file(location_of(workspace, "archived") / "said"), "lent\n");
}

}  // namespace cairn
