#include <gmock/gmock.h>

#include "base/json.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// `top` needs `middle`, which needs `base`; and `aside`. old.lock is its plan.
class Diff : public testing::Test, protected Workspace {
 protected:
  Diff() {
    base("");
    recipe("middle", "depends = ['base']\ncost.cpu_seconds = 100");
    recipe("aside", "cost.cpu_seconds = 5000");
    recipe("extra", "");
    recipe("top", "depends = ['middle', 'aside']\ncost.cpu_seconds = 20");
    cairn_says(*this, {"plan", "top", "--lock", "old.lock"});
  }

  void recipe(const std::string& name, const std::string& rules, const std::string& versions = "'1'") const {
    write("repo/" + name + "/recipe.toml",
          fmt::format("summary = 's'\nversions = [{}]\nbuild.system = 'make'\n{}\n", versions, rules));
  }

  void base(const std::string& rules, const std::string& versions = "'1'") const {
    recipe("base", "cost.cpu_seconds = 3\nvariants.fast.default = false\n" + rules, versions);
  }

  std::string diff_to(const std::string& spec, const Strings& options = {}) const {
    cairn_says(*this, followed_by({"plan", spec, "--lock", "new.lock"}, options));
    return cairn_says(*this, followed_by({"diff", "old.lock", "new.lock"}, options));
  }

  /// `KIND: TEXT` for each cause of `base`.
  Strings causes_in(const std::string& spec = "top", const Strings& options = {}) const {
    const Json difference = Json::parse(diff_to(spec, followed_by({"--json"}, options)));
    return texts_of(difference.at("packages").at(0).at("causes"), [](const Json& cause) {
      return cause.at("kind").get<std::string>() + ": " + cause.at("text").get<std::string>();
    });
  }
};

TEST_F(Diff, TracesEachRebuildToItsFirstCauseAndCountsOnlyThose) {
  base("depends = ['extra']", "'1', '2'");
  EXPECT_EQ(diff_to("top", {"-j1"}), R"(Changed:
  build      base@2    version 1 -> 2
                       dependency added: extra
Changed only through a dependency:
  build      middle@1  base: version 1 -> 2
  build      top@1     middle -> base: version 1 -> 2
Added:
  build      extra@1   needed by base
Unchanged: 1

4 to build
time:   about 2m03s with -j 1 (2m03s of CPU)
not measured, so not counted: extra)");
  EXPECT_THAT(cairn_says(*this, {"diff", "new.lock", "old.lock"}),
              HasSubstr("Removed:\n             extra@1   was needed by base\n"));

  const Json top = Json::parse(diff_to("top", {"--json"})).at("packages").at(2);
  EXPECT_EQ(top.at("first_cause").dump(),
            R"({"kind":"version","text":"version 1 -> 2","package":"base","chain":["middle","base"]})");
}

TEST_F(Diff, NamesEveryChangedPackageBelowARebuild) {
  EXPECT_THAT(diff_to("top ^base+fast ^aside cflags=-O1"),
              HasSubstr("top@1     aside: cflags none -> -O1; also base\n"));
}

TEST_F(Diff, NamesChoices) {
  EXPECT_THAT(causes_in("top ^base+fast"), ElementsAre("variant: variant ~fast -> +fast"));
  EXPECT_THAT(causes_in("top ^base cflags=-O1"), ElementsAre("flags: cflags none -> -O1"));
  write("site.toml", "packages.base.externals = [{ spec = 'base@1~fast', prefix = '/usr' }]");
  EXPECT_THAT(causes_in("top", {"--config", "site.toml"}), ElementsAre("external: built by cairn -> external at /usr"));
}

TEST_F(Diff, NamesEditsToARecipe) {
  write("repo/base/a fix.patch", "one");
  base("build.patches = ['a fix.patch']\nbuild.args = ['A=1', 'B=2']\nbuild.env.X = '1'");
  EXPECT_THAT(causes_in(), ElementsAre("patch: patch added: a fix.patch", "args: argument added: A=1",
                                       "args: argument added: B=2", "recipe: recipe changed: build.env.X"));
  fs::rename(path("new.lock"), path("old.lock"));
  write("repo/base/a fix.patch", "two");
  base("build.patches = ['a fix.patch']\nbuild.args = ['B=2', 'A=1']\nbuild.env.X = '1'\nproof = [{ file = 'x' }]");
  EXPECT_THAT(causes_in(), ElementsAre("patch: patch edited: a fix.patch", "args: argument order changed",
                                       "proofs: proofs changed"));
}

TEST_F(Diff, NamesTheSitesOwnChanges) {
  write("fix.patch", "one");
  write("site.toml", fmt::format("[packages.base]\npatches = ['fix.patch']\nargs = ['A=1']\n"
                                 "versions = [{{ version = '2', url = 'base-2.tar', sha256 = '{:a<64}' }}]\n",
                                 ""));
  EXPECT_THAT(causes_in("top ^base@2", {"--config", "site.toml"}),
              ElementsAre("version: version 1 -> 2 (local)", "patch: local patch added: fix.patch",
                          "args: local argument added: A=1"));
  fs::rename(path("new.lock"), path("old.lock"));
  write("fix.patch", "two");
  EXPECT_THAT(causes_in("top ^base@2", {"--config", "site.toml"}), ElementsAre("patch: local patch edited: fix.patch"));
}

TEST_F(Diff, NamesAnotherSourceForTheSameVersion) {
  base("", fmt::format("{{ version = '1', untested = true, sources = [{{ url = 'file:///b', sha256 = '{:a<64}' }}] }}",
                       ""));
  EXPECT_THAT(causes_in("top", {"--untested"}), ElementsAre("source: source changed"));
  EXPECT_THAT(diff_to("top", {"--untested"}), HasSubstr("\n3 to build, with --untested for base@1\n"));
}

TEST_F(Diff, ShowsWhatChangesWithoutARebuild) {
  EXPECT_EQ(diff_to("top"), "no differences\n\nnothing to build");
  base("module.set.MODE = 'fast'");
  EXPECT_EQ(diff_to("top middle"), R"(Same package, new stack or module:
  installed  base@1  module rules changed
note: middle is now requested itself
Unchanged: 3

nothing to build)");
}

TEST_F(Diff, TakesStacksHoweverTheyAreNamed) {
  greeting_package(*this, "app");
  cairn_says(*this, {"install", "app"});
  const Strings names = {"app@1.0", "app/1.0", module_of(*this, "app"),
                         cairn_says(*this, {"location", "--stack", "app"})};
  greeting_package(*this, "app", "", "2.0");
  write("stack.toml", "\xEF\xBB\xBFspecs = ['app@2']\r\n");
  for (const std::string& name : names)
    EXPECT_THAT(cairn_says(*this, {"diff", name, "stack.toml"}), HasSubstr("build      app@2.0  version 1.0 -> 2.0\n"));
  cairn_says(*this, {"install", "app@2"});
  EXPECT_THAT(cairn_says(*this, {"diff", "app@1.0", "app"}), HasSubstr("installed  app@2.0  version 1.0 -> 2.0\n"));
}

TEST_F(Diff, ReadsALockFileSavedOnWindows) {
  write("saved", "\xEF\xBB\xBF" + replace_all(read_file(path("old.lock")), "\n", "\r\n"));
  EXPECT_THAT(cairn_says(*this, {"diff", "old.lock", "saved", "--fresh"}), HasSubstr("no differences"));
}

TEST_F(Diff, SaysWhichOperandIsWrong) {
  EXPECT_THAT(cairn({"diff", "old.lock", "nwe.lock"}).err, HasSubstr("error: nwe.lock does not exist\n"));
  EXPECT_THAT(cairn({"diff", "old.lock", "top+x"}).err, HasSubstr("cairn plan top+x --lock new.lock"));
  EXPECT_THAT(cairn({"diff", "old.lock", "."}).err, HasSubstr("error: . is not a stack's directory\n"));
  EXPECT_THAT(cairn({"diff", "old.lock", "top/1.0"}).err, HasSubstr("error: no file or module is called top/1.0\n"));
  write("cut.lock", read_file(path("old.lock")).substr(0, 200));
  const Result result = cairn({"diff", "cut.lock", "old.lock"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("cut.lock: not a JSON document"));
}

}  // namespace
}  // namespace cairn
