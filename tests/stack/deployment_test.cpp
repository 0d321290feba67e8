#include <algorithm>

#include <gtest/gtest.h>

#include "stack/image.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// A stack of shared libraries, part0 to partN, in which part I needs parts 2I+1 and 2I+2.
class LibraryStack : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_has("cc") || !host_has("make")) GTEST_SKIP() << "needs a C compiler and make";
  }

  void install(int count) const {
    for (int part = 0; part < count; ++part) {
      std::string depends;
      std::string libraries;
      std::string declarations;
      std::string sum = "1";
      for (int child = 2 * part + 1; child <= 2 * part + 2 && child < count; ++child) {
        depends += fmt::format("\"part{}\",", child);
        libraries += fmt::format(" -lpart{}", child);
        declarations += fmt::format("int part{}(void);", child);
        sum += fmt::format(" + part{}()", child);
      }
      const std::string makefile = fmt::format(
          "libpart{0}.so:\n\t$(CC) -shared -fPIC part.c -o $@ -Wl,-soname,$@ $(LDFLAGS){1}\n"
          "install:\n\tinstall -D -t $(PREFIX)/lib libpart{0}.so\n",
          part, libraries);
      workspace_.package(fmt::format("part{}", part), fmt::format("depends = [{}]\n{}", depends, built_by_make),
                         {{"Makefile", makefile},
                          {"part.c", fmt::format("{} int part{}(void) {{ return {}; }}", declarations, part, sum)}});
    }
    cairn_says(workspace_, {"install", "part0"});
  }

  /// Links `./program`, whose status is the number of parts, against a tree.
  void link_against(const fs::path& tree) const {
    workspace_.write("main.c", "int part0(void); int main(void) { return part0(); }");
    const std::string lib = tree / "lib";
    const Result result = workspace_.run({"cc", "main.c", "-o", "program", "-L" + lib, "-lpart0", "-Wl,-rpath," + lib});
    ASSERT_EQ(result.status, 0) << result.err;
  }

  Workspace workspace_;
};

TEST_F(LibraryStack, TheLoaderFindsEachLibraryInTheFirstDirectory) {
  constexpr int parts = 30;
  install(parts);
  link_against(cairn_says(workspace_, {"location", "--stack", "part0"}));
  const Result result = workspace_.run({"env", "-i", "LD_DEBUG=libs", "./program"});
  EXPECT_EQ(result.status, parts);
  const Strings lines = lines_of(result.err);
  const auto probes = [&](const std::string& name) {
    return std::ranges::count_if(lines,
                                 [&](const std::string& line) { return glob_matches("*trying file=*/" + name, line); });
  };
  EXPECT_EQ(probes("lib/libpart*.so"), parts);
  // glibc tries the subdirectories for the CPU's level once, and remembers that they are not there.
  EXPECT_EQ(probes("libpart*.so") - probes("libpart0.so"), parts - 1);
}

TEST_F(LibraryStack, AnImageServesWhereverItIsUnpacked) {
  if (!host_has("mksquashfs")) GTEST_SKIP() << "needs squashfs-tools";
  install(3);
  greeting_package(workspace_, "unrelated");
  cairn_says(workspace_, {"install", "unrelated"});
  cairn_says(workspace_,
             {"image", "part0", "--to", "my image.sqfs", "--definition", "part.def", "--base", "debian:12"});
  cairn_says(workspace_, {"image", "part0", "--to", "other.sqfs", "--definition", "local.def", "--base", "base.sif"});
  EXPECT_TRUE(read_file(workspace_.path("local.def"))
                  .starts_with("Bootstrap: localimage\nFrom: " + workspace_.path("base.sif").string() + "\n"));
  const std::string module = module_of(workspace_, "part0");
  remove_tree(workspace_.path("root"));

  ASSERT_EQ(workspace_.run({"unsquashfs", "-d", "elsewhere", "my image.sqfs"}).status, 0);
  EXPECT_EQ(list_directory(workspace_.path("elsewhere/store")).size(), 3U);
  EXPECT_EQ(flaws_of_root(workspace_.path("elsewhere")), Strings{});
  link_against(workspace_.path("elsewhere"));
  EXPECT_EQ(workspace_.run({"env", "-i", "./program"}).status, 3);

  const std::string definition = read_file(workspace_.path("part.def"));
  EXPECT_EQ(replace_all(definition, workspace_.path().string(), "/w"),
            "Bootstrap: docker\nFrom: debian:12\n\n"
            "# The base has to supply what the build host did: its C library and, for compiling, its compiler.\n\n"
            "%setup\n    mkdir -p \"$APPTAINER_ROOTFS\"/w/root\n"
            "    unsquashfs -f -no-progress -d \"$APPTAINER_ROOTFS\"/w/root '/w/my image.sqfs'\n\n"
            "%environment\n    . /w/root/env.sh\n\n%labels\n    cairn.module " +
                module + "\n");
  const size_t setup = definition.find("    mkdir");
  ASSERT_EQ(workspace_.run({"sh", "-ec", definition.substr(setup, definition.find("%environment") - setup)}).status, 0);
  EXPECT_EQ(listed(workspace_), (Strings{"part0@1.0", "part1@1.0", "part2@1.0"}));
  EXPECT_TRUE(fs::exists(workspace_.path("root/modules/lua") / (module + ".lua")));
}

TEST(ImageOfStack, FollowsAPackagesAbsoluteLinksWhereverItIsUnpacked) {
  if (!host_has("mksquashfs")) GTEST_SKIP() << "needs squashfs-tools";
  const Workspace workspace;
  greeting_package(workspace, "base");
  workspace.package(
      "app", "depends = ['base']\nbuild = { system = 'copy', finish = [['ln', '-s', '{base}/bin/base', 'bin/app']] }",
      {{"bin/other", ""}});
  cairn_says(workspace, {"install", "app"});
  cairn_says(workspace, {"image", "app", "--to", "app.sqfs"});
  remove_tree(workspace.path("root"));
  workspace.run({"unsquashfs", "-d", "elsewhere", "app.sqfs"});
  EXPECT_EQ(workspace.run({"elsewhere/bin/app"}).out, "base 1.0\n");
}

TEST(BaseImage, FollowsTheHostsDistribution) {
  EXPECT_EQ(base_image_for("NAME=\"Debian GNU/Linux\"\nVERSION_ID=\"12\"\nID=debian\n"), "debian:12");
  EXPECT_EQ(base_image_for("ID=\"rhel\"\nVERSION_ID=\"9.4\"\n"), "rockylinux:9");
  EXPECT_EQ(base_image_for("ID=\"sles\"\nVERSION_ID=\"15.6\"\n"), "opensuse/leap:15.6");
}

}  // namespace
}  // namespace cairn
