#include <gtest/gtest.h>

#include "base/hash.hpp"
#include "support/builds.hpp"

namespace cairn {

TEST(CompilerCache, HitsUnderAnotherRootAndHashWithTheSameOutput) {
  if (!host_has("ccache")) GTEST_SKIP() << "ccache is not installed";
  Workspace workspace;
  workspace.package("header", "[build]\nsystem = \"copy\"\n",
                    {{"include/where.h", "const char* header = __FILE__;\n"}, {"README", ""}});
  workspace.package(
      "user", std::string("depends = [\"header\"]\n[variants.other]\ndefault = false\n") + built_by_make,
      {{"user.c", "#include <where.h>\nconst char* source = __FILE__;\n"},
       {"Makefile", "all:\n\t$(CC) $(CPPFLAGS) -c $(CURDIR)/user.c -o user.o\ninstall:\n\tcp user.o $(PREFIX)\n"}});
  const std::string config = workspace.write("ccache.toml", "ccache = \"" + workspace.path("ccache").string() + "\"\n");

  const auto object_under = [&](const std::string& root, const std::string& spec, bool cached) {
    Strings command = {cairn_program(), "install", spec, "--repo=repo", "--stage=stage", "--root", root};
    if (cached) command.push_back("--config=" + config);
    EXPECT_EQ(workspace.run(command).status, 0);
    command[1] = "location";
    return sha256_of_file(fs::path(trim(workspace.run(command).out)) / "user.o");
  };
  const std::string plain = object_under("plain", "user", false);
  EXPECT_EQ(object_under("first", "user", true), plain);
  EXPECT_EQ(object_under("a-second-root", "user+other", true), plain);

  workspace.environment["CCACHE_DIR"] = workspace.path("ccache");
  const std::string statistics = workspace.run({"ccache", "--print-stats"}).out;
  EXPECT_TRUE(contains(statistics, "\ncache_miss\t1\n")) << statistics;
  EXPECT_TRUE(contains(statistics, "\ndirect_cache_hit\t1\n")) << statistics;
}

TEST(CompilerCache, HoldsOpenClCompiles) {
  if (!host_has("ccache") || !host_has("clang")) GTEST_SKIP() << "needs ccache and clang";
  Workspace workspace;
  // The keyword is a syntax error in C.
  workspace.package("kernel", built_by_make,
                    {{"k.cl", "kernel void one(global int* p) { *p = 1; }\n"},
                     {"Makefile",
                      "all:\n\tcairn-step compile clang -x cl -emit-llvm -c k.cl -o k.bc -MD -MF k.d\n"
                      "install:\n\tcp k.bc $(PREFIX)\n"}});
  const std::string config = workspace.write("ccache.toml", "ccache = \"" + workspace.path("ccache").string() + "\"\n");

  ASSERT_EQ(workspace.cairn({"install", "kernel"}).status, 0);
  const std::string plain = sha256_of_file(location_of(workspace, "kernel") / "k.bc");
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(workspace.cairn({"uninstall", "kernel"}).status, 0);
    ASSERT_EQ(workspace.cairn({"install", "kernel", "--config", config}).status, 0);
    EXPECT_EQ(sha256_of_file(location_of(workspace, "kernel") / "k.bc"), plain);
  }
  workspace.environment["CCACHE_DIR"] = workspace.path("ccache");
  const std::string statistics = workspace.run({"ccache", "--print-stats"}).out;
  EXPECT_TRUE(contains(statistics, "\ndirect_cache_hit\t1\n")) << statistics;
}

}  // namespace cairn
