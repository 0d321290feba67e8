#include <gmock/gmock.h>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "support/builds.hpp"
#include "support/http_server.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

const std::string copied_build = "build.system = 'copy'\n";

TEST(FetchCommand, AMirrorServesAnInstallAfterUpstreamIsGone) {
  const Workspace space;
  space.package("leaf", copied_build, {{"share/leaf", "leaf"}});
  space.package("top", copied_build + "depends = ['leaf']", {{"share/top", "top"}});
  const Result fetch = space.cairn({"fetch", "top", "--to", "mirror", "--json"});
  ASSERT_EQ(fetch.status, 0) << fetch.err;
  EXPECT_THAT(Json::parse(fetch.out)["files"].get<Strings>(),
              testing::UnorderedElementsAre(sha256_of_file(space.path("upstream/leaf-1.0.tar")),
                                            sha256_of_file(space.path("upstream/top-1.0.tar"))));
  remove_tree(space.path("upstream"));

  const Result without = space.cairn({"install", "top"});
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.err, testing::HasSubstr(fmt::format("error: 2 sources cannot be fetched:\n"
                                                          "  leaf@1.0\n    file://{0}/leaf-1.0.tar: not found\n"
                                                          "  top@1.0\n    file://{0}/top-1.0.tar: not found\n",
                                                          space.path("upstream").string())));
  const Result with = space.cairn({"install", "top", "--mirror", "mirror"});
  ASSERT_EQ(with.status, 0) << with.err;
  EXPECT_EQ(read_file(location_of(space, "top") / "share/top"), "top");
}

TEST(InfoCommand, ShowsWhatASpecCanAskFor) {
  const Workspace space;
  const fs::path file = space.write("repo/net/recipe.toml", R"(summary = "A network library"
license = "MIT"
versions = ["1.0", { version = "2.0", untested = true }]
depends = ["zlib", { spec = "m4@1.4:", when = "+gpu", kind = "build" }]
conflicts = [{ spec = "+gpu", when = "@1", reason = "too old" }]
provides = ["fabric"]
variants.gpu.description = "GPU buffers"
variants.links = { values = ["tcp", "verbs"], multi = true, default = ["tcp"], value.verbs.description = "InfiniBand" }
build.system = "bundle"
)");
  EXPECT_EQ(space.cairn({"info", "net"}).out,
            "net: A network library\n  license   MIT\n  recipe    " + file.string() + R"(
  provides  fabric

Versions:
  2.0  untested
  1.0

Variants, with their defaults:
  ~gpu       GPU buffers
  links=tcp  any of tcp, verbs
    verbs    InfiniBand

Depends on:
  zlib
  m4@1.4:  when +gpu; only to build

Conflicts with:
  +gpu  when @1; too old
)");
  EXPECT_EQ(space.cairn({"info", "fabric"}).out,
            "fabric is a virtual package. These provide it:\nnet  A network library\n");
  EXPECT_EQ(Json::parse(space.cairn({"info", "net", "--json"}).out)["versions"][0]["untested"], true);
  const Result unknown = space.cairn({"info", "ent"});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_EQ(unknown.err, "error: there is no package 'ent'\nhint: did you mean 'net'?\n");
}

TEST(RecipeCommand, FindsAPatchThatNoLongerApplies) {
  if (!host_has("patch")) GTEST_SKIP() << "needs patch";
  const Workspace space;
  const std::string body =
      copied_build + "variants.fix.proof = [{ file = 'a' }]\ncases = [{ when = '+fix', build.patches = ['a.patch'] }]";
  space.write("repo/p/a.patch", "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n");
  space.package("p", body, {{"a", "old\n"}});
  EXPECT_EQ(space.cairn({"recipe", "check", "p"}).out, "1 recipe, 0 findings\n");

  space.package("p", body, {{"a", "rewritten\n"}});
  const Result stale = space.cairn({"recipe", "check", "p"});
  EXPECT_EQ(stale.status, 1);
  EXPECT_EQ(stale.out, "error: " + space.path("repo/p/recipe.toml").string() +
                           ":5:1: a.patch does not apply to p@1.0: a: Hunk #1 FAILED at 1.\n1 recipe, 1 finding\n");
}

TEST(Replace, EditsTheSourceAndThePrefix) {
  const Workspace space;
  space.package("p", copied_build + R"(build.replace = [{ file = "a", old = "{x}", new = "{version}" }]
build.replace_installed = [{ file = "b*", old = "drop", new = "", lines = true }])",
                {{"a", "{x} and {x}"}, {"b1", "keep\nplease drop me\n"}});
  const Result result = space.cairn({"install", "p"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_file(location_of(space, "p") / "a"), "1.0 and 1.0");
  EXPECT_EQ(read_file(location_of(space, "p") / "b1"), "keep\n");
}

TEST(Replace, FailsTheBuildAndTheCheckUnlessItMatches) {
  const Workspace space;
  space.package("p", copied_build + "build.replace = [{ file = 'a', old = 'old', new = 'new' }]", {{"a", "rewritten"}});
  for (const Strings& command : {Strings{"install", "p"}, Strings{"recipe", "check", "p"}}) {
    const Result result = space.cairn(command);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out + result.err,
                testing::HasSubstr("the recipe of p@1.0 cannot replace 'old' in a: the text is not there"));
  }
}

TEST(RecipeCommand, DraftsAReleaseThatInstalls) {
  Workspace space;
  space.environment.erase("CAIRN_OFFLINE");
  space.write("tree/mono/part/file", "two");
  make_directories(space.path("www/Org/mono/archive"));
  const fs::path archive = space.path("www/Org/mono/archive/v2.tar.gz");
  ASSERT_EQ(space.run({"tar", "czf", archive, "-C", "tree", "mono"}).status, 0);
  const HttpServer server(space.path("www"));
  const std::string org = "http://" + server.host() + "/Org/";

  for (const std::string name : {"a", "b"})
    space.write("repo/" + name + "/recipe.toml", "summary = ''\nreleased_with = 'kit'\n" + copied_build);
  space.write("repo/kit/recipe.toml", "summary = ''\ndepends = ['a', 'b']\nbuild.system = 'bundle'");
  space.write("repo/kit/releases/1.toml", fmt::format(R"([components]
a = {{ subdir = "part", sources = [{{ url = "{0}mono/archive/v1.tar.gz", sha256 = "{1}" }}] }}
b = {{ sources = [{{ url = "{0}lost/archive/v1.tar.gz", sha256 = "{1}" }}] }})",
                                                      org, std::string(64, 'a')));
  space.write("default.xml",
              "<manifest><remote name='o' fetch='" + org +
                  "'/><default remote='o' revision='v2'/><project name='mono'/><project name='lost'/></manifest>");

  const Result result = space.cairn({"recipe", "release", "kit@2", "default.xml"});
  const fs::path file = space.path("repo/kit/releases/2.toml");
  EXPECT_EQ(result.out + result.err, "Since 1:\n  no change\nThese archives still need a checksum:\n  " + org +
                                         "lost/archive/v2.tar.gz  not found\nWrote " + file.string() + "\n");
  EXPECT_THAT(read_file(file),
              testing::HasSubstr(fmt::format(R"(mono = [{{ url = "{}mono/archive/v2.tar.gz", sha256 = "{}", tree = ")",
                                             org, sha256_of_file(archive))));
  EXPECT_THAT(space.cairn({"recipe", "check", "kit"}).out,
              testing::HasSubstr("the archive 'lost' has no checksum yet"));
  const Result install = space.cairn({"install", "a@2", "--untested"});
  ASSERT_EQ(install.status, 0) << install.err;
  EXPECT_EQ(read_file(location_of(space, "a@2") / "file"), "two");
}

TEST(RecipeCommand, ANewRocmReleaseIsOneFile) {
  const Workspace space;
  const std::string known = read_file(source_directory() / "recipes/rocm/releases/7.2.3.toml");
  space.write("repo/rocm/releases/99.1.0.toml", replace_all(known, "half = { version", "# half = { version"));
  const Result plan =
      space.cairn({"plan", "rocm@99.1.0+libs+tools+opencl+miopen amdgpu_target=gfx90a", "--untested", "--json"});
  ASSERT_EQ(plan.status, 0) << plan.err;
  const Json nodes = Json::parse(plan.out)["nodes"];
  Strings in_release;
  for (const Json& node : nodes) {
    EXPECT_NE(node["version"], "7.2.3") << node["name"];
    if (node["version"] == "99.1.0") in_release.push_back(node["name"]);
  }
  EXPECT_THAT(in_release, testing::IsSupersetOf({"clr", "rocr", "comgr", "llvm-amdgpu", "rocblas", "aqlprofile"}));
}

/// `name@version` of each package in a plan from the built-in recipes.
Strings planned(const Workspace& space, const Strings& words) {
  const Result plan = space.cairn(followed_by(Strings{"plan", "--json"}, words));
  EXPECT_EQ(plan.status, 0) << plan.err;
  const Json nodes = Json::parse(plan.out)["nodes"];
  return texts_of(nodes, [](const Json& node) {
    return node["name"].get<std::string>() + "@" + node["version"].get<std::string>();
  });
}

TEST(RocmRecipes, TheDefaultStackHasThePrimitivesWhereTheyWork) {
  using testing::Contains;
  const Workspace space;
  EXPECT_THAT(planned(space, {"rocm amdgpu_target=gfx90a ^llvm+prebuilt"}),
              testing::IsSupersetOf({"rocprim@6.4.3", "rocminfo@6.1.2", "roctx@6.4.1", "rocm-version@6.4.3"}));
  EXPECT_THAT(planned(space, {"rocm amdgpu_target=gfx950"}),
              testing::AllOf(Contains("rocm@6.4.3"), testing::Not(Contains(testing::StartsWith("rocprim@")))));
}

TEST(RocmRecipes, AStackNamesItsOwnRelease) {
  const Workspace space;
  EXPECT_THAT(planned(space, {"rocm@6.4.3+libs amdgpu_target=gfx90a", "--untested"}),
              testing::Contains("rocm-core@6.4.3"));
  for (const std::string version : {"5.7.1", "7.14.0", "10.1.0"}) {
    EXPECT_THAT(planned(space, {"rocm@" + version, "amdgpu_target=gfx90a"}),
                testing::IsSupersetOf({"clr@" + version, "rocm-version@" + version}));
  }
}

TEST(RocmRecipes, ThePlanSaysWhatTheLibrariesLack) {
  const Workspace space;
  const Result plan = space.cairn({"plan", "rocm@6.4.3+libs amdgpu_target=gfx90a", "--untested"});
  EXPECT_THAT(plan.out, testing::HasSubstr("note: rocblas@6.4.4: without +tensile, matrix products use"));
  EXPECT_THAT(plan.out, testing::HasSubstr("note: rocm@6.4.3: +libs has no hipBLASLt"));
}

TEST(RocmRecipes, WhatCannotWorkIsAConflict) {
  const Workspace space;
  for (const auto& [spec, reason] : {std::pair("rocblas@6.4+tensile amdgpu_target=gfx1036", "cannot build for gfx1036"),
                                     {"ucx@1.13.1+rocm", "AMD lists UCX before 1.14.1 as incompatible"}}) {
    const Result plan = space.cairn({"plan", spec});
    EXPECT_EQ(plan.status, 1);
    EXPECT_THAT(plan.err, testing::HasSubstr(reason));
  }
}

TEST(RecipeCommand, HashesAnArchiveAndItsDirectoryAlike) {
  const Workspace space;
  space.package("p", copied_build, {{"a", "1"}});
  EXPECT_EQ(space.cairn({"recipe", "hash", "upstream/p-1.0.tar"}).out,
            "sha256 = \"" + sha256_of_file(space.path("upstream/p-1.0.tar")) + "\"\n" +
                space.cairn({"recipe", "hash", "upstream/p-1.0"}).out);
}

TEST(RecipeCommand, StartsAReleaseFromAManifest) {
  const Workspace space;
  const auto component = [&](const std::string& name, const std::map<std::string, std::string>& repositories) {
    std::string text = "summary = ''\n" + copied_build;
    for (const auto& [version, repository] : repositories) {
      text += fmt::format(
          "[[versions]]\nversion = '{0}'\nsources = [{{ url = 'https://example.org/{1}/archive/{0}.tar.gz', sha256 = "
          "'{2}' }}]\n",
          version, repository, std::string(64, 'a'));
    }
    space.write("repo/" + name + "/recipe.toml", text);
  };
  component("runtime", {{"1.0", "Org/Run_Time"}});
  component("blas", {{"1.0", "Org/blas"}, {"2.0", "Org/libraries"}});
  component("thunk", {{"1.0", "Org/thunk"}});
  component("ancient", {{"0.1", "Org/ancient"}});
  component("foreign", {{"0.9", "someone/foreign"}});
  space.write("repo/kit/recipe.toml",
              "summary = ''\ndepends = ['runtime', 'blas', 'thunk', 'foreign', { spec = 'ancient', when = '@:0' "
              "}]\nbuild.system = 'bundle'");
  space.write(
      "repo/kit/releases/1.0.toml",
      "repositories = ['docs', 'examples']\npins = { runtime = '1.0', blas = '1.0', thunk = '1.0', foreign = '0.9' }");
  space.write(
      "default.xml",
      R"(<manifest><remote name="o" fetch="https://example.org/Org/"/><default remote="o" revision="refs/tags/kit-2.0"/>
<project name="run-time"/><project name="libraries"/><project name="docs"/></manifest>)");

  const fs::path file = space.path("repo/kit/releases/2.0.toml");
  const Result result = space.cairn({"recipe", "release", "kit@2.0", "default.xml"});
  EXPECT_EQ(result.out + result.err, R"(Since 1.0:
  added    libraries
  removed  thunk
  removed  examples
  moved    blas, from blas to libraries
These recipes still need version 2.0:
  runtime  https://example.org/Org/run-time/archive/kit-2.0.tar.gz
Wrote )" + file.string() + "\n");
  EXPECT_EQ(read_file(file),
            "untested = true\nrepositories = [\n  \"run-time\",\n  \"libraries\",\n  \"docs\",\n]\n\n"
            "[pins]\nblas = \"2.0\"\nforeign = \"0.9\"\nruntime = \"2.0\"\n");
  EXPECT_EQ(space.cairn({"recipe", "release", "kit@2.0", "default.xml"}).err,
            "error: " + file.string() + ": kit already has version 2.0\n");
}

}  // namespace
}  // namespace cairn
