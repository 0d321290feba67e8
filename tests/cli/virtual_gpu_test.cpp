#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// The real model takes a minute to build, and tests/real/virtual_gpu.sh runs it. This one only marks each process.
class VirtualGpuOption : public testing::Test {
 protected:
  void SetUp() override {
    workspace_.write("repo/virtual-gpu/recipe.toml", R"(summary = "A stand-in"
versions = [{ version = "1", sources = [{ directory = "code" }] }]
build.system = "make"
)");
    workspace_.write(
        "repo/virtual-gpu/code/Makefile",
        "all:\ninstall:\n\tmkdir -p $(PREFIX)/lib\n\t$(CC) -shared -fPIC mark.c -o $(PREFIX)/lib/libvirtual-gpu.so\n");
    write_mark("first");
    workspace_.package("app", R"(build.system = "copy"
checks = [{ name = "look", run = ["sh", "-c", "test $MARK = first || exit 77"] }]
)",
                       {{"bin/app", "#!/bin/sh\n"}});
    ASSERT_EQ(workspace_.cairn({"install", "app"}).status, 0);
  }

  void write_mark(const std::string& mark) const {
    workspace_.write("repo/virtual-gpu/code/mark.c",
                     "#include <stdlib.h>\n__attribute__((constructor)) void mark(void) { setenv(\"MARK\", \"" + mark +
                         "\", 1); }\n");
  }

  Result run_with(Strings options) const {
    options.insert(options.begin(), {"run", "app"});
    append(options,
           Strings{"--", "sh", "-c", "echo $MARK $CAIRN_VIRTUAL_GPU $CAIRN_VIRTUAL_GPU_DRIVER $CAIRN_VIRTUAL_GPU_BAR"});
    return workspace_.cairn(options);
  }

  Workspace workspace_;
};

TEST_F(VirtualGpuOption, IsBuiltOnFirstUseAndAgainWhenItsSourceChanges) {
  const Result first = run_with({"--virtual-gpu", "MI250X, gfx90a:XNACK+", "--virtual-driver", "Mainline"});
  EXPECT_EQ(first.out, "first gfx90a,gfx90a:xnack+ mainline large\n") << first.err;
  EXPECT_EQ(run_with({"--virtual-gpu", "gfx942"}).err, "running on a virtual gfx942 (AMD's driver, large BAR)\n");
  write_mark("second");
  EXPECT_EQ(run_with({"--virtual-gpu", "gfx942"}).out, "second gfx942 amd large\n");
  EXPECT_FALSE(fs::exists(workspace_.path("root/modules/lua/virtual-gpu")));
}

TEST_F(VirtualGpuOption, EveryFormOfTheReportSaysThatItWasVirtual) {
  const std::string where = "a virtual gfx90a (AMD's driver, small BAR)";
  const Strings command{"test", "app", "--virtual-gpu", "gfx90a", "--virtual-bar", "small"};
  const auto with = [&](const Strings& more) {
    Strings all = command;
    append(all, more);
    return workspace_.cairn(all);
  };
  EXPECT_THAT(with({"--report", "report"}).out,
              HasSubstr("1 passed, 0 skipped for lack of a GPU, 0 failed, not on hardware but on " + where));
  EXPECT_THAT(read_file(workspace_.path("report")), HasSubstr("passed all their checks on " + where));
  EXPECT_EQ(Json::parse(with({"--json"}).out)["virtual_gpu"], where);
  EXPECT_TRUE(Json::parse(workspace_.cairn({"test", "app", "--json"}).out)["virtual_gpu"].is_null());

  write_mark("none");
  EXPECT_EQ(with({}).status, 1) << "a check that finds no GPU must not pass for one that ran";
}

TEST_F(VirtualGpuOption, AUserWhoCannotWriteToTheRootGetsOneOfTheirOwn) {
  fs::permissions(workspace_.path("root"), fs::perms::owner_write, fs::perm_options::remove);
  workspace_.environment["XDG_CACHE_HOME"] = workspace_.path("own");
  const Result result = run_with({"--virtual-gpu", "gfx90a"});
  fs::permissions(workspace_.path("root"), fs::perms::owner_write, fs::perm_options::add);
  EXPECT_EQ(result.out, "first gfx90a amd large\n") << result.err;
  EXPECT_EQ(list_directory(workspace_.path("own/cairn/virtual-gpu/store")).size(), 1);
}

TEST_F(VirtualGpuOption, RefusesWhatIsNoDevice) {
  for (const auto& [options, message] : std::vector<std::pair<Strings, std::string>>{
           {{"--virtual-gpu", "gfx11-generic"}, "gfx11-generic is a family of GPUs"},
           {{"--virtual-gpu", ","}, "takes from 1 to 8 targets, not 0"},
           {{"--virtual-gpu", "gfx90a", "--virtual-bar", "tiny"}, "tiny not in {large,small}"},
           {{"--virtual-driver", "amd"}, "requires --virtual-gpu"}}) {
    const Result result = run_with(options);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace cairn
