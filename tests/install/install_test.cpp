#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "base/json.hpp"
#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;
using testing::Not;

class Install : public testing::Test, protected Workspace {
 protected:
  void add_library() const {
    package("answer", "[build]\nsystem = \"cmake\"\n",
            {{"CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.21)\nproject(answer C)\nadd_library(answer SHARED answer.c)\n"
              "install(TARGETS answer)\ninstall(FILES answer.h TYPE INCLUDE)\n"},
             {"answer.h", "int answer(void);\n"},
             {"answer.c", "int answer(void) { return 42; }\n"}});
  }

  void expect_nothing_installed() const {
    EXPECT_EQ(Json::parse(cairn({"list", "--json"}).out)["packages"], Json::array());
    EXPECT_EQ(list_directory(path("root/store")), Paths{});
  }
};

TEST_F(Install, AProgramFindsItsLibraryWithAnEmptyEnvironment) {
  add_library();
  package("ask", "depends = [\"answer\"]\n[build]\nsystem = \"autotools\"\nargs = [\"--greeting={version}\"]\n",
          {{"configure",
            "#!/bin/sh\nprintf 'all:\\n\\t$(CC) $(CPPFLAGS) %s/ask.c $(LDFLAGS) -lanswer -o ask\\n"
            "install:\\n\\tinstall -D ask %s/bin/ask\\n' \"$(dirname \"$0\")\" \"${1#--prefix=}\" >Makefile\n"},
           {"ask.c", "#include <answer.h>\nint main(void) { return answer(); }\n"}});
  const Result first = cairn({"install", "ask"});
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(run({"env", "-i", location_of(*this, "ask") / "bin/ask"}).status, 42);
  EXPECT_THAT(first.err, HasSubstr("critical path"));
  EXPECT_THAT(first.err, Not(HasSubstr("\x1b")));
  EXPECT_THAT(cairn({"log", "ask"}).out, HasSubstr("--greeting=1.0"));

  const Json trace = Json::parse(read_file(list_directory(path("root/logs/traces")).at(0)));
  EXPECT_EQ(std::count_if(trace["traceEvents"].begin(), trace["traceEvents"].end(),
                          [](const Json& event) { return event["name"] == "link"; }),
            2);

  const Result second = cairn({"install", "ask"});
  EXPECT_EQ(second.err, "");
  EXPECT_THAT(second.out, HasSubstr("ask@1.0 is already installed"));
}

TEST_F(Install, PatchesAndCopies) {
  package("notes",
          "[build]\nsystem = \"copy\"\npatches = [\"fix.patch\"]\ncopy = { \"a.txt\" = \"share/notes/b.txt\" }\n",
          {{"a.txt", "old\n"}});
  write("repo/notes/fix.patch", "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n");
  ASSERT_EQ(cairn({"install", "notes"}).status, 0);
  EXPECT_EQ(read_file(location_of(*this, "notes") / "share/notes/b.txt"), "new\n");
}

TEST_F(Install, AFailureShowsTheCauseTheLogAndAWayIn) {
  package("broken", built_by_make,
          {{"Makefile", "all:\n\t@seq 500\n\t@$(CC) -c broken.c\n"}, {"broken.c", "int x = ;\n"}});
  const Result result = cairn({"install", "broken"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("error: broken@1.0 failed in its build step: make ended with status 2\n"));
  EXPECT_THAT(result.err, HasSubstr("  | broken.c:1:9: error:"));
  EXPECT_THAT(result.err, Not(HasSubstr("  | 400\n")));
  EXPECT_THAT(result.err, HasSubstr(cairn({"log", "--path", "broken"}).out));
  expect_nothing_installed();

  const std::string label = "a shell in the build: ";
  const std::string shell_script = lines_of(result.err.substr(result.err.find(label) + label.size())).at(0);
  EXPECT_EQ(run({shell_script, "sh", "-c", "echo $CC; ls"}).out, "gcc\nMakefile\nbroken.c\n");
}

TEST_F(Install, AWrongChecksumStopsEverythingBeforeTheFirstCompile) {
  add_library();
  package("late", std::string("depends = [\"answer\"]\n") + built_by_make, {{"Makefile", "all install:\n"}});
  write("upstream/late-1.0.tar", "something else");
  const Result result = cairn({"install", "late"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("late@1.0"));
  EXPECT_THAT(result.err, Not(HasSubstr("configure")));
  expect_nothing_installed();
}

TEST_F(Install, AMissingToolIsNamedBeforeAnythingStarts) {
  package("needy", std::string(built_by_make) + "tools = [\"frobnicate\"]\n", {{"Makefile", "all install:\n"}});
  EXPECT_EQ(
      cairn({"install", "needy"}).err,
      "error: this host lacks build tools that no recipe in the plan supplies:\n  frobnicate, for needy\n"
      "hint: load modules that put them on PATH; or write the lock file on this host, so that it includes them\n");
}

TEST_F(Install, AMissingToolIsBuiltFromItsRecipe) {
  package("frob", "programs = [\"frobnicate\"]\n[build]\nsystem = \"copy\"\n",
          {{"bin/frobnicate", "#!/bin/sh\necho frobbed\n"}, {"README", ""}});
  package("needy", std::string(built_by_make) + "tools = [\"frobnicate\"]\n",
          {{"Makefile", "all:\ninstall:\n\tfrobnicate >$(PREFIX)/result\n"}});
  const Result result = cairn({"install", "needy"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_file(location_of(*this, "needy") / "result"), "frobbed\n");
}

TEST_F(Install, TheEstimateEndsWithTheLastMeasuredPackage) {
  const std::string build = "[build]\nsystem = \"make\"\nprepare = [[\"sleep\", \"0.5\"]]\n";
  const std::string makefile = "all:\ninstall:\n\tinstall -D Makefile $(PREFIX)/file\n";
  package("slow", build + "[cost]\ncpu_seconds = 100000\n", {{"Makefile", makefile}});
  package("last", "depends = [\"slow\"]\n" + build, {{"Makefile", makefile}});
  const std::string progress = cairn({"install", "last"}).err;
  EXPECT_THAT(progress, HasSubstr("slow@1.0: build (about "));
  EXPECT_THAT(progress, testing::ContainsRegex("slow@1.0: built in [0-9.]+s\n"));
  EXPECT_THAT(progress, HasSubstr("last@1.0: build\n"));
}

TEST_F(Install, AnUntestedVersionNeedsTheFlag) {
  write("repo/bold/recipe.toml",
        "summary = \"x\"\n[[versions]]\nversion = \"2\"\nuntested = true\n[build]\nsystem = \"bundle\"\n");
  const Result refused = cairn({"install", "bold"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("add --untested"));
  EXPECT_EQ(cairn({"install", "bold", "--untested"}).status, 0);
}

TEST_F(Install, TheRefusalNamesTheUntestedVariant) {
  package("bold", "[variants.prebuilt]\ndefault = false\n[build]\nsystem = \"copy\"\n", {{"file", ""}});
  write("repo/bold/recipe.toml", read_file(path("repo/bold/recipe.toml")) + "untested = \"~prebuilt\"\n");
  EXPECT_THAT(cairn({"install", "bold"}).err, HasSubstr("marked as untested: bold@1.0 (when ~prebuilt)\n"));
  EXPECT_EQ(cairn({"install", "bold+prebuilt"}).status, 0);
}

TEST_F(Install, AMissingExternalComesWithItsDeclaration) {
  write("repo/closed/recipe.toml", "summary = \"x\"\nexternal_only = true\n[[versions]]\nversion = \"2\"\n");
  EXPECT_THAT(cairn({"install", "closed"}).err,
              testing::EndsWith("  [packages.closed]\n"
                                "  externals = [{ spec = \"closed@VERSION\", prefix = \"/path/to/closed\" }]\n"));
}

TEST_F(Install, APathThatMakeCannotTakeIsRefusedFirst) {
  add_library();
  const Result result =
      run({cairn_program(), "install", "answer", "--repo", "repo", "--root", "my root", "--stage", "stage"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("cannot cope with ' ' in the path " + path("my root").string()));
}

TEST_F(Install, AnUnwritableRootIsAClearError) {
  if (getuid() == 0) GTEST_SKIP() << "root can write anywhere";
  add_library();
  make_directories(path("root"));
  fs::permissions(path("root"), fs::perms::owner_write, fs::perm_options::remove);
  const Result result = cairn({"install", "answer"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr(path("root").string()));
  EXPECT_THAT(result.err, HasSubstr("hint: "));
}

TEST_F(Install, KeepGoingBuildsAllThatDoesNotDependOnTheFailure) {
  const std::string fine = "all:\ninstall:\n\ttouch $(PREFIX)/file\n";
  package("bad", built_by_make, {{"Makefile", "all:\n\tfalse\n"}});
  package("above", std::string("depends = [\"bad\"]\n") + built_by_make, {{"Makefile", fine}});
  package("beside", built_by_make, {{"Makefile", fine}});
  const Result result = cairn({"install", "above", "beside", "-j1", "--keep-going"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("not built, since a dependency failed: above@1.0\n"));
  EXPECT_TRUE(fs::exists(location_of(*this, "beside") / "file"));
}

TEST_F(Install, ATerminalShowsLiveProgress) {
  if (!host_has("script")) GTEST_SKIP() << "script is not installed";
  package("slow", built_by_make,
          {{"Makefile", "all:\n\t@echo '[3/7] working'; sleep 1\ninstall:\n\ttouch $(PREFIX)/file\n"}});
  environment["TERM"] = "xterm";
  const std::string command =
      shell_line({cairn_program(), "install", "slow", "--repo=repo", "--root=root", "--stage=stage"});
  EXPECT_THAT(run({"script", "-qec", command, "/dev/null"}).out,
              testing::ContainsRegex("slow@1.0 +build +3/7 +[0-9.]+s"));
}

}  // namespace
}  // namespace cairn
