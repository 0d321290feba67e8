#include <gtest/gtest.h>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "sample_host.hpp"

namespace cairn {
namespace {

constexpr const char* greeter_makefile = R"make(WORD = plain
all:
install:
	mkdir -p $(PREFIX)/share
	echo "$$(cat greeting) $(WORD)" >$(PREFIX)/share/said
)make";
constexpr const char* greeting_patch = "--- a/greeting\n+++ b/greeting\n@@ -1 +1 @@\n-hello\n+howdy\n";

class LocalFixes : public testing::Test, protected Workspace {
 protected:
  LocalFixes() {
    describe_greeter("");
    write("site/fixes/howdy.patch", greeting_patch);
  }

  void describe_greeter(const std::string& rules) const {
    package("greeter", rules + "\n[build]\nsystem = \"make\"",
            {{"Makefile", greeter_makefile}, {"greeting", "hello\n"}});
  }

  Result with(const std::string& changes, const Strings& words) const {
    return cairn(
        followed_by<std::string>({"--config", write("site/site.toml", "[packages.greeter]\n" + changes)}, words));
  }

  std::string hash_with(const std::string& changes) const {
    return Json::parse(with(changes, {"plan", "--json", "greeter"}).out).at("nodes").back().at("hash");
  }

  std::string said() const { return read_file(fs::path(trim(cairn({"location", "greeter"}).out)) / "share/said"); }
};

TEST_F(LocalFixes, ReachTheBuildThroughALockFileAlone) {
  const std::string changes = "patches = [\"fixes/howdy.patch\"]\nargs = [\"WORD={version}\"]";
  EXPECT_PRED2(contains, with(changes, {"plan", "greeter", "--lock", "g.lock"}).out,
               "(local patch howdy.patch, local argument WORD={version})");
  EXPECT_PRED2(contains, with(changes, {"info", "greeter"}).out, "Changed by this site:\n  patch howdy.patch ");
  remove_tree(path("site"));
  ASSERT_EQ(cairn({"install", "--lock", "g.lock"}).status, 0);
  EXPECT_EQ(said(), "howdy 1.0\n");
}

TEST_F(LocalFixes, EnterTheHashByContentAndNotByPlace) {
  const std::string plain = hash_with("");
  const std::string patched = hash_with(R"(patches = ["fixes/howdy.patch"])");
  EXPECT_NE(patched, plain);
  EXPECT_NE(hash_with(R"(args = ["WORD=x"])"), plain);
  write("site/moved/howdy.patch", greeting_patch);
  EXPECT_EQ(hash_with(R"(patches = ["moved/howdy.patch"])"), patched);
  write("site/moved/howdy.patch", replace_all(greeting_patch, "howdy", "hi"));
  EXPECT_NE(hash_with(R"(patches = ["moved/howdy.patch"])"), patched);
}

TEST_F(LocalFixes, SayWhenTheyDoNotApply) {
  const std::string lapsed = R"(patches = [{ file = "fixes/howdy.patch", when = "@:0.9" }])";
  EXPECT_EQ(hash_with(lapsed), hash_with(""));
  const auto notes = [&](const std::string& changes) {
    const Result result = with(changes, {"plan", "greeter"});
    return result.out + result.err;
  };
  EXPECT_PRED2(contains, notes(lapsed), "greeter@1.0 goes without the local patch howdy.patch, which is for @:0.9");
  EXPECT_PRED2(contains, notes("args = [\"A=b\"]\nexternals = [{ spec = \"greeter@1\", prefix = \"/usr\" }]"),
               "greeter@1 is an external, so it goes without the local argument A=b");
}

TEST_F(LocalFixes, AddAVersionFromAnArchiveBesideTheFile) {
  write("next/Makefile", greeter_makefile);
  write("next/greeting", "hello again\n");
  ASSERT_EQ(run({"tar", "czf", "site/next.tar.gz", "next"}).status, 0);
  const std::string changes = fmt::format(R"(versions = [{{ version = "2.0", url = "next.tar.gz", sha256 = "{}" }}])",
                                          sha256_of_text(read_file(path("site/next.tar.gz"))));
  EXPECT_PRED2(contains, with(changes, {"plan", "greeter"}).out, "(local version 2.0)");
  ASSERT_EQ(with(changes, {"install", "greeter@2"}).status, 0);
  EXPECT_EQ(said(), "hello again plain\n");
}

TEST_F(LocalFixes, StillHaveToPassTheProofs) {
  describe_greeter(R"(proof = [{ file = "share/said", contains = "hello", means = "the greeting" }])");
  const Result result = with(R"(patches = ["fixes/howdy.patch"])", {"install", "greeter"});
  EXPECT_EQ(result.status, 1);
  EXPECT_PRED2(contains, result.err, "the greeting");
}

TEST_F(LocalFixes, NameThePlaceOfAMistake) {
  const std::map<std::string, std::string> faults = {
      {R"(patches = ["gone.patch"])", "2:12: there is no patch "},
      {R"(patches = ["fixes/howdy.patch", "howdy.patch"])", "2:33: another patch called howdy.patch is given at"},
      {R"(args = [{ arg = "A=b", when = "+fast" }])", "2:31: greeter has no variant 'fast'"},
      {R"(args = ["A={prefx}"])", "2:9: unknown placeholder {prefx}"},
      {R"(versions = ["2.0"])", "2:13: a version needs a source"},
      {R"(versions = [{ version = "2.0", url = "x.tar" }])", "2:13: a source needs a 'sha256'"},
      {"[packages.all]\nargs = [\"-g\"]", "3:9: patches, args and versions belong to one package"}};
  for (const auto& [changes, message] : faults) {
    EXPECT_PRED2(contains, with(changes, {"plan", "greeter"}).err, "site.toml:" + message);
  }
}

}  // namespace
}  // namespace cairn
