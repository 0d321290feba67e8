#include "cache/relocation.hpp"

#include <gtest/gtest.h>

#include "cache/pack.hpp"
#include "source/archive.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

class Relocate : public testing::Test {
 protected:
  Prefixes under(const std::string& root) const {
    return {{"app", work.path(root + "/store/h1-app-1")}, {"dep", work.path(root + "/store/h2-dep-1")}};
  }

  /// Sends the package through an archive, as a cache does.
  Prefixes move_to(const std::string& root) const {
    Prefixes prefixes = under(root);
    pack_package(app, work.path("app.tar.zst"), 1);
    unpack_archive(work.path("app.tar.zst"), prefixes["app"]);
    relocate(prefixes["app"], find_references(app, built), prefixes);
    return prefixes;
  }

  std::string obstacle(const Prefixes& prefixes) const {
    return relocation_obstacle(find_references(app, built), "app", prefixes).value_or("none");
  }

  Workspace work;
  const Prefixes built = under("built");
  const fs::path app = built.at("app");
  const std::string dep = built.at("dep");
};

TEST_F(Relocate, TextAndLinksTakeALongerRoot) {
  write_file(app / "lib/pkgconfig/app.pc", "prefix=" + app.string() + "\r\nLibs: -L" + dep + "/lib\n", 0444);
  fs::create_symlink(dep + "/lib/libdep.so", app / "lib/libdep.so");
  EXPECT_EQ(obstacle(under("much/longer")), "none");

  const Prefixes now = move_to("much/longer");
  EXPECT_EQ(read_file(now.at("app") / "lib/pkgconfig/app.pc"),
            "prefix=" + now.at("app").string() + "\r\nLibs: -L" + now.at("dep").string() + "/lib\n");
  EXPECT_EQ(fs::read_symlink(now.at("app") / "lib/libdep.so"), now.at("dep") / "lib/libdep.so");
}

TEST_F(Relocate, NoByteOfABinaryMoves) {
  write_file(app / "table", std::string("\0x=", 3) + dep + std::string("/lib\0tail", 9));
  const Prefixes now = move_to("b");
  EXPECT_EQ(read_file(now.at("app") / "table"),
            std::string("\0x=////", 7) + now.at("dep").string() + std::string("/lib\0tail", 9));
}

TEST_F(Relocate, ACompiledPathCannotGrow) {
  write_file(app / "bin/app", '\0' + app.string());
  EXPECT_EQ(obstacle(under("equal")), "none");
  EXPECT_EQ(obstacle(under("built-too")),
            "a path that is compiled into bin/app would have to grow by 4; a producer that sets 'padding' leaves room");
}

TEST_F(Relocate, DebuggingInformationIsNoObstacle) {
  if (!host_has("cc") || !host_has("ar")) GTEST_SKIP() << "needs cc and ar";
  write_file(dep + "/dep.c", "int dep(void) { return 1; }\n");
  make_directories(app);
  ASSERT_EQ(work.run({"cc", "-g", "-c", dep + "/dep.c", "-o", app / "dep.o"}).status, 0);
  ASSERT_EQ(work.run({"ar", "rc", app / "libdep.a", app / "dep.o"}).status, 0);
  EXPECT_EQ(obstacle(under("much/longer")), "none");
  EXPECT_EQ(read_file(move_to("much/longer").at("app") / "libdep.a"), read_file(app / "libdep.a"));
}

TEST_F(Relocate, HardLinksAreEditedOnceAndStayLinked) {
  write_file(app / "a", app.string());
  fs::create_hard_link(app / "a", app / "b");
  // The new prefix ends in the old one, so a second edit would show.
  const fs::path now = move_to("copy" + work.path("built").string()).at("app");
  EXPECT_EQ(read_file(now / "b"), now.string());
  EXPECT_EQ(fs::hard_link_count(now / "a"), 2U);
}

TEST_F(Relocate, ARelativeLinkNeedsItsNeighbour) {
  make_directories(app / "lib");
  fs::create_symlink("../../h2-dep-1/lib/libdep.so", app / "lib/libdep.so");
  Prefixes split = under("mine");
  EXPECT_EQ(obstacle(split), "none");
  split["dep"] = under("site")["dep"];
  EXPECT_EQ(obstacle(split), "it looks for dep in its own store, but here that is in another root");
}

TEST_F(Relocate, ModesAndRecordsStayBehind) {
  write_file(app / "bin/tool", "", 0700);
  write_file(app / ".cairn/manifest.json", "{}");
  fs::permissions(app / "bin", fs::perms(02770));
  const fs::path now = move_to("b").at("app");
  EXPECT_EQ(list_directory(now), Paths{now / "bin"});
  EXPECT_EQ(fs::status(now / "bin").permissions() & fs::perms(07700), fs::perms::owner_all);
  EXPECT_EQ(fs::status(now / "bin/tool").permissions() & fs::perms(07700), fs::perms::owner_all);
}

TEST_F(Relocate, EditsNothingOutsideThePackage) {
  const fs::path outside = work.write("outside/file", "/old/store/h1-app-1");
  make_directories(app);
  fs::create_symlink(outside.parent_path(), app / "link");
  for (const std::string& name : Strings{"link/file", "../../../outside/file", outside}) {
    const References references{{{"app", "/old/store/h1-app-1", {}}}, {name}, {}};
    EXPECT_EQ(error_from([&] { relocate(app, references, built); }),
              "error: the entry asks to edit " + name + ", which is outside the package");
  }
  EXPECT_EQ(read_file(outside), "/old/store/h1-app-1");
}

}  // namespace
}  // namespace cairn
