#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;
using testing::Not;

class Sandboxing : public testing::Test, protected Workspace {
 protected:
  /// What `script` prints when a build runs it.
  std::string seen_by_build(const std::string& script, const std::string& recipe = "", Strings options = {}) {
    package("spy", recipe + built_by_make,
            {{"look", "#!/bin/sh\n" + script + "\ntrue\n"},
             {"Makefile", "all:\ninstall:\n\t./look >$(PREFIX)/seen 2>/dev/null\n"}});
    options.insert(options.end(), {"install", "spy"});
    result_ = cairn(options);
    if (result_.status != 0) return result_.err;
    return read_file(location_of(*this, "spy") / "seen");
  }

  Result result_;
};

TEST_F(Sandboxing, LoadedModulesReachNeitherTheBuildNorItsHash) {
  for (const char* name :
       {"ROCM_PATH", "HIP_PATH", "CPATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH", "CFLAGS"}) {
    environment[name] = "/decoy";
  }
  environment["PATH"].insert(0, "/decoy/bin:");
  const std::string seen = seen_by_build("env");
  EXPECT_THAT(seen, HasSubstr("LC_ALL=C\n"));
  EXPECT_THAT(seen, Not(HasSubstr("decoy")));

  std::erase_if(environment, [](const auto& variable) { return variable.second == "/decoy"; });
  EXPECT_EQ(Json::parse(cairn({"plan", "--json", "--fresh", "spy"}).out)["nodes"][0]["action"], "installed");
}

TEST_F(Sandboxing, AnExternalMadeOfLinksBringsTheirPrefixesButNotTheHome) {
  if (!host_has_sandbox()) GTEST_SKIP() << "bubblewrap cannot run here";
  const auto link = [&](const std::string& name, const fs::path& target) {
    make_directories(path(name).parent_path());
    fs::create_symlink(target, path(name));
  };
  write("sw/tool/bin/tool", "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../share/data\"\n", 0755);
  write("sw/tool/share/data", "found\n");
  write("sw/stranger/file", "stranger\n");
  write("home/secret", "secret\n");
  link("between/bin/tool", "../../sw/tool/bin/tool");
  link("view/bin/tool", path("between/bin/tool"));
  link("view/secret", path("home/secret"));
  link("view/cycle", "cycle");
  package("tool", "[build]\nsystem = \"copy\"\n", {{"file", ""}});
  const fs::path config =
      write("site.toml",
            fmt::format("[packages.tool]\nbuildable = false\nexternals = [{{ spec = 'tool@1.0', prefix = '{}' }}]\n",
                        path("view").string()));
  EXPECT_EQ(seen_by_build("tool; cat " + shell_line({path("sw/stranger/file"), path("home/secret")}),
                          "depends = ['tool']\n", {"--config", config}),
            "found\n");
}

TEST_F(Sandboxing, ABuildSeesOnlyWhatItDeclared) {
  if (!host_has_sandbox()) GTEST_SKIP() << "bubblewrap cannot run here";
  for (const char* name : {"declared", "stranger"}) package(name, "[build]\nsystem = \"copy\"\n", {{"file", ""}});
  ASSERT_EQ(cairn({"install", "declared", "stranger"}).status, 0);
  write("home/secret", "");
  const Strings places = {location_of(*this, "declared"),
                          location_of(*this, "stranger"),
                          path("home"),
                          path("upstream"),
                          "/opt",
                          "/home/.",
                          "/usr/local/bin",
                          "/usr/include"};
  EXPECT_EQ(seen_by_build("for p in " + shell_line(places) +
                              "; do [ -e $p ] && echo $p; done\n"
                              "touch " +
                              places[0] + "/file /etc/written /written && echo wrote",
                          "depends = [\"declared\"]\n"),
            places[0] + "\n/usr/include\n");
}

TEST_F(Sandboxing, ABuildHasANetworkNamespaceOfItsOwn) {
  if (!host_has_sandbox()) GTEST_SKIP() << "bubblewrap cannot run here";
  const std::string seen = seen_by_build("readlink /proc/self/ns/net");
  EXPECT_THAT(seen, testing::StartsWith("net:["));
  EXPECT_NE(trim(seen), fs::read_symlink("/proc/self/ns/net").string());
}

TEST_F(Sandboxing, WithoutNetworkNamespacesItStillHidesFiles) {
  if (!host_has_sandbox() || !host_has("unshare")) GTEST_SKIP() << "bubblewrap cannot run here";
  package("spy", built_by_make,
          {{"Makefile", "all:\ninstall:\n\ttest ! -e " + path("home").string() + "\n\ttouch $(PREFIX)/file\n"}});
  // Each user namespace has limits of its own, which hold for all under it.
  const Result result =
      run({"unshare", "-Ur", "sh", "-c", R"(echo 0 >/proc/sys/user/max_net_namespaces && exec "$@")", "sh",
           cairn_program(), "--root", "root", "--stage", "stage", "--repo", "repo", "install", "spy"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("the sandbox hides files but not the network"));
  EXPECT_THAT(read_file(location_of(*this, "spy") / ".cairn/evidence.json"), HasSubstr(R"("network": "shared")"));
}

TEST_F(Sandboxing, WithoutNamespacesItSaysSoOnceAndRecordsIt) {
  write("bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n", 0755);
  environment["PATH"].insert(0, path("bin").string() + ":");
  package("base", built_by_make, {{"Makefile", "all:\ninstall:\n\ttouch $(PREFIX)/file\n"}});
  EXPECT_EQ(seen_by_build("echo ran", "depends = [\"base\"]\n"), "ran\n");
  EXPECT_EQ(occurrences(result_.err, "building without a sandbox"), 1);
  EXPECT_THAT(read_file(location_of(*this, "spy") / ".cairn/manifest.json"), HasSubstr(R"("sandbox": "none")"));
}

}  // namespace
}  // namespace cairn
