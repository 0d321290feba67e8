#include "store/store.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.hpp"
#include "plan/hash.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

class Storing : public testing::Test {
 protected:
  Storing() {
    for (const char* name : {"rocm", "rocm-smi"}) {
      Node node{.name = name, .version = Version::parse("6.4"), .variants = {{"shared", {"true"}}}, .target = "x86_64"};
      node.compiler = {"gcc", Version::parse("12.2.0")};
      node.instructions.build.system = BuildSystem::make;
      if (!plan_.nodes.empty()) node.edges.push_back({"rocm"});
      plan_.nodes.push_back(std::move(node));
    }
    plan_.roots = {"rocm-smi"};
    assign_hashes(plan_);
  }

  void install(const Store& store, const Node& node) const {
    store.open_for_writing();
    write_file(store.prefix_of(node) / "bin/tool", "text", 0700);
    write_file(store.prefix_of(node) / "data", "", 0600);
    fs::create_symlink("tool", store.prefix_of(node) / "bin/alias");
    store.commit(plan_, node, {{"audit", "passed"}});
  }

  Workspace workspace_;
  Site site_{.root = workspace_.path("root")};
  Plan plan_;
};

TEST_F(Storing, APrefixIsAPackageOnlyOnceCommitted) {
  const Store store(site_);
  const Node& node = plan_.nodes[0];
  write_file(store.prefix_of(node) / "half", "");
  EXPECT_FALSE(store.is_installed(node));
  EXPECT_TRUE(store.installations().empty());
  store.discard(node);
  EXPECT_FALSE(fs::exists(store.prefix_of(node)));

  install(store, node);
  store.discard(node);
  EXPECT_TRUE(store.is_installed(node));
  EXPECT_EQ(Json::parse(read_file(records_of(store.prefix_of(node)) / "files.json")),
            (Json{{"format", 1},
                  {"files", {{"bin/tool", sha256_of_text("text")}, {"data", sha256_of_text("")}}},
                  {"links", {{"bin/alias", "tool"}}}}));
  EXPECT_EQ(store.installations().at(0).footprint.inodes, 10U);
  EXPECT_EQ(Json::parse(read_file(manifest_of(store.prefix_of(node))))["record"], Json(hash_record(plan_, node)));
}

TEST_F(Storing, FindsByNameHashAndChoices) {
  const Store store(site_);
  for (const Node& node : plan_.nodes) install(store, node);
  const auto found = [&](const std::string& spec) {
    Strings names;
    for (const Installation& installation : store.find(parse_spec(spec, {})))
      names.push_back(installation.package.name);
    return names;
  };
  EXPECT_EQ(found("rocm"), Strings{"rocm"});
  EXPECT_EQ(found("/" + plan_.nodes[1].hash.substr(0, 6)), Strings{"rocm-smi"});
  EXPECT_EQ(found("+shared %gcc@12"), (Strings{"rocm", "rocm-smi"}));
  EXPECT_EQ(found("rocm-smi ^rocm@6"), Strings{"rocm-smi"});
  EXPECT_EQ(found("rocm~shared"), Strings{});
  EXPECT_EQ(found("rocm@5"), Strings{});
}

TEST_F(Storing, TheInventoryReadsOnlyTheManifestsAskedFor) {
  const Store store(site_);
  install(store, plan_.nodes[0]);
  write_file(manifest_of(store.directory() / "aaaaaaaaaaaaaaaaaaaa-zlib-1"), R"({"format": 9})");
  EXPECT_EQ(store.inventory().named("rocm").at(0).hash, plan_.nodes[0].hash);
  EXPECT_THROW(store.inventory().named("zlib"), Error);
}

TEST_F(Storing, AnUpstreamsPackagesCountAsInstalled) {
  const Store upstream(site_);
  install(upstream, plan_.nodes[0]);
  const Store own({.root = workspace_.path("own"), .upstreams = {site_.root}});
  own.mark_installed(plan_);
  EXPECT_EQ(plan_.nodes[0].action, Action::installed);
  EXPECT_EQ(plan_.nodes[1].action, Action::build);
  EXPECT_EQ(own.prefixes(plan_), (Prefixes{{"rocm", upstream.directory() / plan_.nodes[0].directory_name()},
                                           {"rocm-smi", own.directory() / plan_.nodes[1].directory_name()}}));
}

TEST_F(Storing, ARootRemembersItsPadding) {
  site_.padding = 128;
  const Store padded(site_);
  padded.open_for_writing();
  EXPECT_EQ(padded.directory().native().size(), 128U);
  EXPECT_EQ(Store({.root = site_.root}).directory(), padded.directory());
  site_.padding = 200;
  EXPECT_EQ(Store(site_).directory(), padded.directory());
}

TEST_F(Storing, ModesFollowTheSite) {
  site_.group = std::to_string(getegid());
  site_.mode = 0770;
  const mode_t former = umask(0077);
  const Store store(site_);
  install(store, plan_.nodes[0]);
  umask(former);
  const fs::path prefix = store.prefix_of(plan_.nodes[0]);
  const auto mode = [](const fs::path& path) { return static_cast<unsigned>(fs::status(path).permissions()); };
  EXPECT_EQ(mode(store.locks()), 02770U);
  EXPECT_EQ(mode(prefix / "bin"), 0770U);
  EXPECT_EQ(mode(prefix / "bin/tool"), 0770U);
  EXPECT_EQ(mode(prefix / "data"), 0660U);
  EXPECT_EQ(mode(manifest_of(prefix)), 0660U);
}

TEST_F(Storing, RefusesAnUnknownGroup) {
  site_.group = "no-such-group";
  EXPECT_EQ(error_from([&] { Store(site_).open_for_writing(); }),
            "error: this host has no group 'no-such-group'\nhint: correct 'group' in the configuration");
}

TEST_F(Storing, RefusesANewerRootByName) {
  const fs::path file = workspace_.write("root/format.json", R"({"format": 2})");
  EXPECT_EQ(error_from([&] { Store{site_}; }), "error: " + file.string() +
                                                   ": format 2 is newer than this cairn, which reads up to format 1\n"
                                                   "hint: use the release of cairn that wrote it, or a later one");
}

TEST_F(Storing, RefusesARootThatNoSearchPathCanName) {
  const StringMap reasons = {{"a:b", "a colon would split it in PATH and in run paths"},
                             {"a\nb", "it holds a control character"},
                             {"caf\xe9", "its name is not UTF-8"}};
  for (const auto& [name, reason] : reasons) {
    const fs::path root = workspace_.path(name);
    EXPECT_EQ(error_from([&] { Store({.root = root}).open_for_writing(); }),
              fmt::format("error: the root {} cannot be used: {}\nhint: choose another with --root",
                          shell_quote(root.string()), reason));
    EXPECT_FALSE(fs::exists(root));
  }
}

}  // namespace
}  // namespace cairn
