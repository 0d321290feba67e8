#include <gmock/gmock.h>

#include "base/json.hpp"
#include "support/binaries.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// `comm` is an MPI over `sdk`. As real ones do, it reaches the sdk only through a plug-in.
class Ticket : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    if (!host_has("cc") || !host_has("make") || !contains(run({"uname", "-m"}).out, "x86_64"))
      GTEST_SKIP() << "needs a C compiler and make, on x86-64";
    library("zip", "1.0", "");
    library("sdk", "1.0", "depends = ['zip']\nmodule.family = 'sdk'");
    library("comm", "1.0", "depends = ['sdk']\nmodule = { family = 'mpi', loads = ['sdk'] }");
    write("site.toml",
          "specs = ['sdk', 'comm']\npartitions.old.spec = 'target=x86_64 amdgpu_target=gfx90a'\n"
          "partitions.new.spec = 'target=x86_64_v2 amdgpu_target=gfx942'\n");
    cairn_says(*this, {"install", "--file", "site.toml"});
  }

  void library(const std::string& name, const std::string& version, const std::string& rules) const {
    package(name, rules + "\n" + built_by_make,
            {{"Makefile", fmt::format("lib{0}.so:\n\t$(CC) -shared -fPIC a.c -o $@ -Wl,-soname,$@\n"
                                      "install:\n\tinstall -D -t $(PREFIX)/lib lib{0}.so\n",
                                      name)},
             {"a.c", fmt::format("int {}(void) {{ return 0; }}", name)}},
            version);
  }

  std::string lib(const std::string& name, const std::string& partition) const {
    return cairn_says(*this, {"location", "--stack", name, "--partition", partition}) + "/lib";
  }

  void link(const Strings& directories, const std::string& gpu, Strings options = {}) const {
    for (const std::string& directory : directories)
      append(options, Strings{"-L" + directory, "-Wl,-rpath," + directory});
    write("main.c",
          c_with_section(bundle_for({gpu})) + "int sdk(void), comm(void); int main(void) { return sdk() + comm(); }");
    const Result result =
        run(followed_by({"cc", "main.c", "-o", "program", "-Wl,--enable-new-dtags", "-lsdk", "-lcomm"}, options));
    ASSERT_EQ(result.status, 0) << result.err;
  }

  /// `[PARTITION] CHECK SUBJECT` for each.
  Strings findings(const Strings& options = {}) const {
    const Result result = cairn(followed_by({"audit", "--path", "program", "--json"}, options));
    const Json report = Json::parse(result.out);
    Strings lines;
    for (const Json& it : report.at("findings"))
      lines.emplace_back(trim(join(Strings{it.value("partition", ""), it.at("check"), it.at("subject")}, " ")));
    EXPECT_EQ(result.status, lines.empty() ? 0 : 1);
    return lines;
  }
};

TEST_F(Ticket, NamesTheStacksThePartitionsThatFitAndWhatToRebuild) {
  link({lib("comm", "old")}, "gfx90a");
  const std::string text = replace_all(cairn({"audit", "--path", "program"}).out, path().string(), "/w");
  EXPECT_THAT(text, testing::ContainsRegex(
                        "stacks:\n  sdk/1.0-.{7} +sdk/1.0 in old .current.\n  comm/1.0-.{7} +comm/1.0 in old"));
  EXPECT_THAT(text, testing::EndsWith(R"(it does not mix stacks
it does not fit new (target=x86_64_v2 amdgpu_target=gfx942):
  program: it holds code for gfx90a, so it does not run on gfx942 [gpu-match]
  fix: rebuild program for target=x86_64_v2 amdgpu_target=gfx942, with sdk/1.0 and comm/1.0 from /w/root/partitions/new/modules
it fits old (target=x86_64 amdgpu_target=gfx90a)
1 finding
)"));
  EXPECT_EQ(findings({"--partition", "old"}), Strings());
  EXPECT_EQ(findings({"--gpu", "gfx90a"}), Strings());
}

TEST_F(Ticket, FindsCodeForANewerCpuInTheProgramAndInItsLibraries) {
  link({lib("comm", "new")}, "gfx90a", {"-g", "-march=znver2"});
  EXPECT_EQ(findings({"--partition", "old"}), (Strings{"old cpu-match program", "old cpu-match sdk@1.0, comm@1.0"}));
}

TEST_F(Ticket, FindsAnMpiOverAnotherStacksSdk) {
  link({lib("sdk", "new"), lib("comm", "old")}, "gfx942");
  EXPECT_EQ(findings({"--partition", "new"}), Strings{"mixed-stacks libsdk.so"});
}

TEST_F(Ticket, SeesTheLibraryPathOverrideARunPathAsTheLoaderDoes) {
  link({lib("comm", "old")}, "gfx90a");
  compile_c(*this, "opt/libsdk.so", "int sdk(void) { return 7; }");
  environment["LD_LIBRARY_PATH"] = path("opt");
  EXPECT_EQ(run({"./program"}).status, 7);
  EXPECT_EQ(findings({"--partition", "old"}), Strings{"mixed-stacks libsdk.so"});

  link({lib("comm", "old")}, "gfx90a", {"-Wl,--disable-new-dtags"});
  EXPECT_EQ(run({"./program"}).status, 0);
  EXPECT_EQ(findings({"--partition", "old"}), Strings());
}

TEST_F(Ticket, FindsAForeignSdkUnderOurMpi) {
  compile_c(*this, "opt/libsdk.so", "int sdk(void) { return 7; }");
  link({path("opt"), lib("comm", "old")}, "gfx90a");
  EXPECT_EQ(findings({"--partition", "old"}), Strings{"mixed-stacks libsdk.so"});
}

TEST_F(Ticket, AcceptsAnotherCopyOfALibraryThatIsNoPartOfTheSdk) {
  link({lib("comm", "old")}, "gfx90a", {"-Wl,--no-as-needed", "-lzip"});
  compile_c(*this, "opt/libzip.so", "");
  environment["LD_LIBRARY_PATH"] = path("opt");
  EXPECT_THAT(cairn({"audit", "--path", "program"}).out, testing::HasSubstr(path("opt/libzip.so")));
  EXPECT_EQ(findings({"--partition", "old"}), Strings());
}

TEST_F(Ticket, FindsThatTheStackHasBeenUninstalled) {
  link({lib("comm", "old")}, "gfx90a");
  cairn_says(*this, {"uninstall", "comm", "--partition", "old"});
  EXPECT_EQ(findings({"--partition", "old"}), (Strings{"missing-library libsdk.so", "missing-library libcomm.so"}));
}

}  // namespace
}  // namespace cairn
