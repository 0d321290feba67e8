#include <gmock/gmock.h>

#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

class InUse : public testing::Test, protected Workspace {
 protected:
  InUse() {
    greeting_package(*this, "base");
    greeting_package(*this, "app", "depends = ['base']");
  }

  Result at(const std::string& root, Strings arguments) const {
    arguments.insert(arguments.begin(), {cairn_program(), "--root", root, "--stage", "stage", "--repo", "repo"});
    return run(arguments);
  }
};

TEST_F(InUse, AStackStaysWhileACommandRunsInIt) {
  cairn_says(*this, {"install", "app"});
  const Result result = cairn({"run", "app", "--", cairn_program(), "--root", "root", "uninstall", "app"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("is in use by an install or by 'cairn run'"));
  cairn_says(*this, {"uninstall", "app"});
}

TEST_F(InUse, ARootThatBuiltGetsItsStackThoughAnotherFailed) {
  package("broken", built_by_make, {{"Makefile", "all:\n\tfalse\n"}});
  EXPECT_EQ(cairn({"install", "app", "broken", "--keep-going"}).status, 1);
  cairn_says(*this, {"gc"});
  EXPECT_EQ(cairn_says(*this, {"run", "app", "--", "base"}), "base 1.0");
}

TEST_F(InUse, InstallingAgainLeavesARollbackAlone) {
  cairn_says(*this, {"install", "app"});
  greeting_package(*this, "app", "", "2.0");
  cairn_says(*this, {"install", "app"});
  cairn_says(*this, {"switch", "--back", "app"});
  EXPECT_THAT(cairn_says(*this, {"install", "app@2.0"}), HasSubstr("another app has been made current since"));
  EXPECT_EQ(cairn_says(*this, {"run", "app", "--", "app"}), "app 1.0");

  for (const char* command : {"uninstall", "install"}) cairn_says(*this, {command, "app@2.0"});
  EXPECT_EQ(cairn_says(*this, {"run", "app", "--", "app"}), "app 2.0");
}

TEST_F(InUse, TheSitesOwnFilesUnderTheRootStay) {
  const Strings files = {"store/README",   "stacks/.notes.tmp",       "pins/ours.txt",
                         "locks/site/key", "modules/lua/app/0.9.lua", "modules/tcl/app/.old.tmp"};
  for (const std::string& file : files) fs::last_write_time(write("root/" + file, "ours"), {});
  for (const Strings& command : Steps{{"install", "app"}, {"gc"}, {"uninstall", "app"}, {"gc", "--stages"}})
    cairn_says(*this, command);
  for (const std::string& file : files) EXPECT_EQ(read_file_if_present(path("root/" + file)), "ours") << file;
}

TEST_F(InUse, ADefaultThatTheSiteSetIsRefusedBeforeAnythingIsBuilt) {
  for (const char* name : {"stacks/app/ours", "modules/tcl/app/.version", "modules/lua/app/default"}) {
    remove_tree(path("root"));
    const fs::path file = write(fs::path("root") / name, "ours");
    EXPECT_THAT(cairn({"install", "app"}).err, HasSubstr("cairn did not make")) << name;
    EXPECT_EQ(listed(*this), Strings());
    cairn_says(*this, {"gc"});
    EXPECT_EQ(read_file(file), "ours");
  }
}

TEST_F(InUse, ACopiedRootRunsItsOwnPrograms) {
  cairn_says(*this, {"install", "app"});
  run({"cp", "-a", "root", "copy"});
  EXPECT_THAT(at("copy", {"run", "app", "--", "sh", "-c", "command -v app"}).out,
              testing::StartsWith(path("copy").string()));
  EXPECT_EQ(at("copy", {"install", "app"}).status, 0);
  EXPECT_EQ(run({"grep", "-rl", path("root"), "copy/modules"}).out, "");
}

TEST_F(InUse, ACopyThatStillNamesTheOriginalIsRefused) {
  package("tied", built_by_make, {{"Makefile", "all:\ninstall:\n\techo $(PREFIX) >$(PREFIX)/home\n"}});
  cairn_says(*this, {"install", "tied"});
  run({"cp", "-a", "root", "copy"});
  for (const Strings& command : Steps{{"run", "tied", "--", "true"}, {"install", "tied"}}) {
    const Result result = at("copy", command);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("this root was made at " + path("root").string()));
  }
}

TEST_F(InUse, WhatAnUpstreamHasDroppedIsInstalledAgain) {
  ASSERT_EQ(at("site", {"install", "base"}).status, 0);
  write("root/config.toml", "upstreams = ['../site']");
  cairn_says(*this, {"install", "app"});
  ASSERT_EQ(at("site", {"uninstall", "base"}).status, 0);
  EXPECT_THAT(cairn_says(*this, {"install", "app"}), HasSubstr("app@1.0 is installed"));
  EXPECT_EQ(cairn_says(*this, {"run", "app", "--", "base"}), "base 1.0");
}

}  // namespace
}  // namespace cairn
