#include "binary/run_path.hpp"

#include <gtest/gtest.h>

#include "binary/device_code.hpp"
#include "binary/exports.hpp"
#include "support/binaries.hpp"

namespace cairn {
namespace {

TEST(RunPath, IsEditedInPlaceAndCanGrowBack) {
  const Workspace workspace;
  const fs::path file =
      compile_c(workspace, "libk.so", c_with_section(bundle_for({"gfx90a"})), {"-Wl,-rpath,/one:/two"});
  const std::string before = read_file(file);
  fs::permissions(file, fs::perms(0555));

  EXPECT_FALSE(write_run_path(file, {"/one", "/three"}));
  ASSERT_TRUE(write_run_path(file, {"/x"}));
  EXPECT_EQ(read_run_path(file), Strings{"/x"});
  EXPECT_EQ(read_device_code(file).targets(), Strings{"gfx90a"});
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0555));
  ASSERT_TRUE(write_run_path(file, {"/one", "/two"}));
  EXPECT_EQ(read_file(file), before);
}

TEST(RunPath, SparesASymbolThatSharesItsTail) {
  const Workspace workspace;
  const fs::path file = compile_c(workspace, "libk.so", "void tail(void) {}", {"-Wl,-O1,-rpath,/some/tail"});
  if (contains(read_file(file).substr(0, 4096), std::string("\0tail\0", 6)))
    GTEST_SKIP() << "this linker shares no tails";
  EXPECT_FALSE(write_run_path(file, {"/other"}));
  ASSERT_TRUE(write_run_path(file, {"/else"}));
  EXPECT_TRUE(Exports(file).satisfy({"tail", ""}));
}

class RelativeRunPath : public testing::Test {
 protected:
  RelativeRunPath() {
    compile_c(workspace, store / "dep/lib/libdep.so", "int dep(void) { return 7; }");
    fs::create_symlink(store.filename(), workspace.path("root/store"));
    make_directories(own / "lib");
  }

  fs::path user(const fs::path& file, const Strings& entries) const {
    return compile_c(workspace, own / file, "int main(void) { return dep(); }",
                     {"-L" + dep.string(), "-ldep", "-Wl,-rpath," + join(entries, ":")});
  }

  Workspace workspace;
  fs::path store = workspace.path("root/store________________");
  fs::path own = store / "own";
  fs::path dep = store / "dep/lib";
};

TEST_F(RelativeRunPath, OwnLibComesFirstAndTheRootCanMove) {
  const fs::path program =
      user("bin/app", {dep, "/opt/site/lib", own / "lib64", workspace.path("root/store/dep/lib/")});
  const fs::path plugin = user("lib/plugins/libp.so", {dep, own / "lib/plugins", own / "lib", "$ORIGIN/.."});
  EXPECT_EQ(make_run_paths_relative(own, store), Paths());
  EXPECT_EQ(read_run_path(program), (Strings{"$ORIGIN/../lib", "$ORIGIN/../../../store/dep/lib", "/opt/site/lib"}));
  EXPECT_EQ(read_run_path(plugin), (Strings{"$ORIGIN/..", "$ORIGIN", "$ORIGIN/../../../../store/dep/lib"}));

  fs::rename(workspace.path("root"), workspace.path("moved"));
  EXPECT_EQ(workspace.run({"moved/store/own/bin/app"}).status, 7);
}

TEST_F(RelativeRunPath, WhatCannotBeRelativeIsLeftAndReported) {
  fs::path deep = "lib";
  while (deep.native().size() < dep.native().size()) deep /= "d";
  const fs::path cramped = user(deep / "libp.so", {dep});
  const fs::path linked = user("lib/real/libq.so", {dep});
  fs::create_symlink("real/libq.so", own / "lib/libq.so");
  EXPECT_EQ(make_run_paths_relative(own, store), (Paths{cramped, linked}));
  EXPECT_EQ(read_run_path(cramped), Strings{dep});
  EXPECT_EQ(read_run_path(linked), Strings{dep});
}

}  // namespace
}  // namespace cairn
