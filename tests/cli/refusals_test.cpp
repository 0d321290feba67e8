#include <gmock/gmock.h>

#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

class Refusals : public testing::Test, protected Workspace {
 protected:
  Refusals() { greeting_package(*this, "app"); }

  void expect_refusal(const std::string& command, const std::string& message, const std::string& input = "") const {
    const Result result = cairn(split(command, " "));
    EXPECT_THAT(result.status, testing::AnyOf(1, 2)) << command << "\n" << input;
    EXPECT_THAT(result.err, testing::HasSubstr(message)) << command << "\n" << input;
  }
};

TEST_F(Refusals, OfCommandLines) {
  cairn_says(*this, {"install", "app"});
  for (const auto& [command, message] :
       Cases{{"", "no command was given"},
             {"isntall", "did you mean 'install'?"},
             {"list -- x", "'cairn list' takes nothing after --"},
             {"audit", "there is nothing to audit"},
             {"audit app --gpu ,", "--gpu names no GPU"},
             {"audit --path /dev/null", "is neither a file nor a directory"},
             {"externals --to a.yaml", "is named as YAML"},
             {"impact app", "no change was given"},
             {"impact --path .", "--path needs --without SONAME"},
             {"image app --to .", "is a directory"},
             {"install app --only other", "--only names other, which is not in the plan"},
             {"key create", "'key create' needs a file"},
             {"location app zlib", "this command takes one spec, and was given 2"},
             {"plan app --source app=absent", "absent is not a directory"},
             {"plan app --source app=repo --source app=home", "--source is given twice for app"},
             {"push app --unsigned --to https://example.org/cache", "--to needs a directory"},
             {"push app --to cache --key repo/app/recipe.toml", "this is not an Ed25519 secret key"},
             {"run app", "no command follows the spec"},
             {"switch --back app@1.0", "--back takes a bare name"},
             {"targets", "no GPU target was given"},
             {"targets gfx90a,upstream", "cannot be part of another"},
             {"test app", "has a self-check"}}) {
    expect_refusal(command, message);
  }
}

TEST_F(Refusals, OfConfiguration) {
  // The host's own would ask the host's cluster, or search the network for one.
  write("bin/scontrol", "#!/bin/sh\nexit 1\n", 0755);
  environment["PATH"].insert(0, path("bin").string() + ":");
  for (const auto& [text, message] :
       Cases{{"format = 0", "there is no format 0"},
             {"mode = '0555'", "with every right for the owner"},
             {"stage = 'https://example.org'", "takes a path, not a URL"},
             {"packages.'app@1'.buildable = false", "'app@1' is not a package's name"},
             {"compilers = [{ spec = 'pgi@20', cc = '/bin/true' }]", "does not support the compiler 'pgi'"},
             {R"(slurm.options = ["--qos=a\nid"])", "a Slurm option cannot hold a line break"}}) {
    expect_refusal("install app --slurm --dry-run --config " + write("site.toml", text).string(), message, text);
  }
}

TEST_F(Refusals, OfSourcesInRecipes) {
  const std::string sum = "sha256 = '" + std::string(64, 'a') + "'";
  const std::string commit = "commit = '" + std::string(40, 'a') + "'";
  for (const auto& [keys, message] :
       Cases{{sum, "a source needs one of url, git, apt, deb, conda and directory"},
             {"url = 'ftp://example.org/a', " + sum, "'url' must start with"},
             {"url = 'file:///a', " + commit, "only a git source takes a 'commit'"},
             {"git = '/a'", "a git source needs a 'commit'"},
             {"git = '--upload-pack=x', " + commit, "'git' must be a repository's URL or path"},
             {"git = '/a', " + commit + ", " + sum, "takes no 'sha256' or 'tree'"},
             {"apt = '-o', " + sum, "'-o' is not a valid name for 'apt'"},
             {"apt = 'a', deb = 'b', " + sum, "a source has both 'apt' and 'deb'"},
             {"conda = 'zlib', " + sum, "'conda' must be name=version=build"}}) {
    write("repo/app/recipe.toml",
          "summary = ''\nbuild.system = 'copy'\nversions = [{ version = '1', sources = [{ " + keys + " }] }]");
    expect_refusal("info app", message, keys);
  }
}

TEST_F(Refusals, OfRulesInRecipes) {
  for (const auto& [rules, message] :
       Cases{{"proof = [{ load = 'a', symbol = 'b' }]", "'symbol' goes with 'file'"},
             {"proof = [{ file = 'a', prints = 'b' }]", "'prints' goes with 'command'"},
             {"proof = [{ file = 'bin/app', contains = '(' }]", "in a proof is not a regular expression"},
             {"checks = [{ name = 'a' }]", "the check 'a' needs 'build' or 'run'"},
             {"resources = [{ name = 'a', sources = [] }]", "the resource 'a' has no source"},
             {"variants.a = { values = ['x', 'x'], default = 'x' }", "the value 'x' is listed twice"},
             {"variants.target.default = true", "a variant cannot be called 'target'"},
             {"module.set.'A;id' = '1'", "cannot be an environment variable"},
             {"module.loads = ['zlib']", "loads zlib, which it does not need to run"}}) {
    greeting_package(*this, "app", rules);
    expect_refusal("install app", message, rules);
    EXPECT_EQ(listed(*this, "stacks"), Strings()) << rules;
  }
}

TEST_F(Refusals, OfACheckWhoseNameLeavesItsDirectory) {
  greeting_package(*this, "app", "checks = [{ name = '../a', run = ['app'] }]");
  cairn_says(*this, {"install", "app"});
  expect_refusal("test app", "which cannot name a directory");
}

TEST_F(Refusals, OfAGpuTargetThatTheInstalledCompilerRejects) {
  copied_package(*this, "compiler", "gpu.llvm = 20", {{"bin/clang", "#!/bin/sh\necho error: unknown target\n"}});
  greeting_package(*this, "app", "depends = ['compiler']\ndevice_code = true");
  expect_refusal("install app amdgpu_target=gfx90a", "compiler@1.0 cannot compile app@1.0 for gfx90a");
}

TEST_F(Refusals, OfAPackageWhoseUnrecordedUpstreamDependencyIsGone) {
  greeting_package(*this, "base");
  greeting_package(*this, "app", "depends = ['base']");
  ASSERT_EQ(run({cairn_program(), "--root=site", "--stage=stage", "--repo=repo", "install", "base"}).status, 0);
  write("root/config.toml", "upstreams = ['../site']");
  cairn_says(*this, {"install", "app"});
  // The first release did not record what a package uses upstream.
  const fs::path manifest = location_of(*this, "app") / ".cairn/manifest.json";
  write_file(manifest, replace_all(read_file(manifest), "\"borrowed\"", "\"other\""));
  remove_tree(location_of(*this, "base"));
  expect_refusal("install app", "the copy of base@1.0 that it was built against is gone");
}

}  // namespace
}  // namespace cairn
