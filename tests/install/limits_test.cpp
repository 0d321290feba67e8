#include <gmock/gmock.h>

#include "base/json.hpp"
#include "stack/current.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

class Extremes : public testing::Test, protected Workspace {
 protected:
  void bundle(const std::string& name, const Strings& depends = {}) const {
    write("repo/" + name + "/recipe.toml",
          fmt::format("summary = ''\ndepends = {}\nversions = [{{ version = '1' }}]\nbuild.system = 'bundle'\n",
                      Json(depends).dump()));
  }
};

TEST_F(Extremes, AWidePlanFitsALoginNodesAddressSpace) {
  const auto capped = [&](const std::string& arguments) {
    return run({"sh", "-c", R"(ulimit -v 1000000 && exec "$0" --root root --repo repo )" + arguments, cairn_program()});
  };
  if (capped("--version").status != 0) GTEST_SKIP() << "a sanitizer's shadow memory does not fit under the cap";
  Strings parts;
  for (int number = 0; number < 150; ++number) bundle(parts.emplace_back(fmt::format("part{}", number)));
  bundle("wide", parts);
  const Result result = capped("--stage stage install wide -j2");
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Extremes, ADeeplyNestedLockFileIsMalformed) {
  write("a.lock", R"({"format": 1, "roots": )" + std::string(100000, '[') + std::string(100000, ']') + R"(, "a": 1})");
  EXPECT_EQ(cairn({"plan", "--lock", "a.lock"}).status, 2);
}

TEST_F(Extremes, ACheckMayOnlyBuild) {
  greeting_package(*this, "app", "checks = [{ name = 'builds', build = [['app']] }]");
  cairn_says(*this, {"install", "app"});
  EXPECT_THAT(cairn_says(*this, {"test", "app"}), HasSubstr("1 passed"));
  cairn_says(*this, {"test", "app", "--export", "checks"});
  EXPECT_EQ(run({"checks/run.sh"}).status, 0);
}

TEST_F(Extremes, APrefixThatItsInstallerMadeReadOnlyIsCommitted) {
  package("app", built_by_make,
          {{"Makefile", "all:\ninstall:\n\tcd $(PREFIX) && mkdir a && >a/b && chmod -R a-w .\n"}});
  cairn_says(*this, {"install", "app"});
  EXPECT_EQ(flaws_of_root(path("root")), Strings());
  cairn_says(*this, {"uninstall", "app"});
}

TEST_F(Extremes, WaitingForTheStacksLeaseEndsWithSigterm) {
  greeting_package(*this, "app");
  cairn_says(*this, {"install", "app", "--only", "app"});
  const Lease held = take_stacks_lease(Store({.root = path("root")}), [](const Event&) {});
  const Result result = run({"sh", "-c", R"("$0" --root root --repo repo install app 2>said & pid=$!
    for try in $(seq 1500); do grep -qs waiting said && break; sleep 0.02; done
    kill $pid; wait $pid)",
                             cairn_program()});
  EXPECT_EQ(result.status, 143);
  EXPECT_EQ(listed(*this, "stacks"), Strings());
}

TEST_F(Extremes, AProgramInAStackFindsEachLibraryInOneDirectory) {
  if (!host_has("cc")) GTEST_SKIP() << "needs a C compiler";
  const Strings names = {"a", "b", "c", "d", "e", "f"};
  for (const std::string& name : names) {
    package(name, built_by_make,
            {{"empty.c", ""},
             {"Makefile", "all:\ninstall:\n\tmkdir $(PREFIX)/lib\n\t$(CC) -shared empty.c -o $(PREFIX)/lib/libpart" +
                              name + ".so\n"}});
  }
  package("app", "depends = " + Json(names).dump() + "\n" + built_by_make,
          {{"main.c", "int main(void) { return 0; }"},
           {"Makefile",
            "all:\ninstall:\n\tmkdir $(PREFIX)/bin\n\t$(CC) main.c -o $(PREFIX)/bin/app $(LDFLAGS) "
            "-Wl,--no-as-needed -lpart" +
                join(names, " -lpart") + "\n"}});
  cairn_says(*this, {"install", "app"});
  const Result result = run({"env", "LD_DEBUG=libs", "root/stacks/app/bin/app"});
  EXPECT_EQ(result.status, 0);
  const auto is_probe = [](const std::string& line) { return glob_matches("*trying file=*/lib/libpart?.so", line); };
  EXPECT_EQ(std::ranges::count_if(lines_of(result.err), is_probe), names.size());
  EXPECT_EQ(run({"find", "-L", "root/stacks", "-name", "none"}).err, "") << "a cycle of links";
}

}  // namespace
}  // namespace cairn
