#include "build/merge.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "build/tree_libraries.hpp"
#include "support/builds.hpp"

namespace cairn {
namespace {

/// Each package depends on those added before it.
class Merging : public testing::Test {
 protected:
  /// A file written as `name -> text` is a link.
  Node& add(const std::string& name, const Strings& files, StackRules rules = {}, fs::path prefix = {}) {
    Node node{.name = name, .version = Version::parse("1")};
    node.instructions.stack = std::move(rules);
    for (const Node& earlier : plan_.nodes) node.edges.push_back({earlier.name});
    if (!prefix.empty()) node.action = Action::external;
    prefixes_[name] = prefix.empty() ? workspace_.path("root/store") / name : std::move(prefix);
    for (const std::string& file : files) {
      const Strings parts = split(file, " >");
      const fs::path path = prefixes_[name] / parts[0];
      make_directories(path.parent_path());
      parts.size() == 1 ? write_file(path, name) : fs::create_symlink(parts[2], path);
    }
    return plan_.nodes.emplace_back(std::move(node));
  }

  /// All but the directories, a line each.
  Strings merged() {
    Nodes members;
    for (const Node& node : plan_.nodes) members.push_back(&node);
    lay_out({plan_, prefixes_, members, tree_}).write(tree_, tree_);
    Strings lines;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree_)) {
      const std::string path = entry.path().lexically_relative(tree_);
      if (entry.is_symlink()) lines.push_back(path + " -> " + fs::read_symlink(entry).string());
      if (!entry.is_symlink() && entry.is_regular_file()) lines.push_back(path + " = " + read_file(entry));
    }
    for (std::string& line : lines) line = replace_all(line, workspace_.path().string(), "");
    std::ranges::sort(lines);
    return lines;
  }

  void compile(const Strings& argv) const {
    const Result result = workspace_.run(argv);
    ASSERT_EQ(result.status, 0) << result.err;
  }

  Workspace workspace_;
  fs::path tree_ = workspace_.path("root/stacks/s");
  Plan plan_;
  Prefixes prefixes_;
};

TEST_F(Merging, LinksAreRelativeAndTheDependentWins) {
  add("low", {"bin/tool", "lib/libz.so.1", "lib/libz.so -> libz.so.1", ".cairn/manifest.json"});
  add("top", {"bin/tool"});
  EXPECT_EQ(merged(), (Strings{"bin/tool -> ../../../store/top/bin/tool", "lib/libz.so -> libz.so.1",
                               "lib/libz.so.1 -> ../../../store/low/lib/libz.so.1"}));
}

TEST_F(Merging, OnlyBindsADependencyAndOmitBindsAll) {
  add("low", {"bin/a", "lib/a.txt", "lib/deep/b", "share/c"}, {.only = {"lib"}, .omit = {"*.txt"}});
  add("top", {"bin/b", "doc/c"}, {.only = {"nothing"}, .omit = {"doc"}});
  EXPECT_EQ(merged(), (Strings{"bin/b -> ../../../store/top/bin/b", "lib/deep/b -> ../../../../store/low/lib/deep/b"}));
}

TEST_F(Merging, APackagesOwnLinksLeadToTheCopy) {
  add("cc", {"bin/cc-19", "bin/cc -> cc-19", "bin/c++ -> cc", "include/a/b.h"},
      {.into = "lib/cc",
       .copy = {"bin/cc"},
       .whole = {"include"},
       .links = {{"cc", "lib/cc"}},
       .files = {{"cc/bin/cc.cfg", "--root={stack}"}}});
  EXPECT_EQ(merged(),
            (Strings{"cc -> lib/cc", "lib/cc/bin/c++ -> cc", "lib/cc/bin/cc = cc",
                     "lib/cc/bin/cc-19 -> ../../../../../store/cc/bin/cc-19",
                     "lib/cc/bin/cc.cfg = --root=/root/stacks/s", "lib/cc/include -> ../../../../store/cc/include"}));
}

TEST_F(Merging, ALinkWithAStarStandsForEachMatch) {
  add("low", {"lib/libgpu.so.1", "lib/libz.so.1", "lib/gpu/libgpu.so.9"},
      {.links = {{"own/libgpu*", "../lib"}, {"own/g*", "../lib"}, {"none/libabsent*", "../lib"}}});
  add("top", {"lib/libgpumath.so"});
  Strings links = merged();
  std::erase_if(links, [](const std::string& line) { return line.starts_with("lib/"); });
  EXPECT_EQ(links, (Strings{"own/gpu -> ../lib/gpu", "own/libgpu.so.1 -> ../lib/libgpu.so.1",
                            "own/libgpumath.so -> ../lib/libgpumath.so"}));
}

TEST_F(Merging, NothingIsWrittenThroughAWholeDirectory) {
  add("low", {"share/a", "share/sub/b"}, {.whole = {"share"}});
  add("top", {"share/c"}, {.files = {{"share/d", "text"}}});
  EXPECT_EQ(merged(), (Strings{"share/a -> ../../../store/low/share/a", "share/c -> ../../../store/top/share/c",
                               "share/d = text", "share/sub -> ../../../store/low/share/sub"}));
  EXPECT_EQ(list_directory(prefixes_["low"] / "share").size(), 2U);
}

TEST_F(Merging, AMergePackageBringsItsRulesAndNotItsFiles) {
  add("low", {"bin/a"});
  add("tree", {"bin/stale"}, {.files = {{".info/version", "{version}"}}}).instructions.build.system =
      BuildSystem::merge;
  EXPECT_EQ(merged(), (Strings{".info/version = 1", "bin/a -> ../../../store/low/bin/a"}));
}

TEST_F(Merging, ExternalsThatShareAPrefixAreFoldedAndKeepEachOthersCopies) {
  const fs::path vendor = workspace_.path("opt/vendor");
  add("driver", {"bin/driver", "bin/other", "include/hip/a.h", "lib/cmake/x/y.cmake"}, {.copy = {"bin/driver"}},
      vendor);
  add("runtime", {}, {}, vendor);
  add("top", {"lib/cmake/top.cmake"});
  EXPECT_EQ(merged(), (Strings{"bin/driver = driver", "bin/other -> /opt/vendor/bin/other",
                               "include/hip -> /opt/vendor/include/hip",
                               "lib/cmake/top.cmake -> ../../../../store/top/lib/cmake/top.cmake",
                               "lib/cmake/x -> /opt/vendor/lib/cmake/x"}));
}

TEST_F(Merging, AnExternalInUsrBringsOnlyItsOwnPrograms) {
  add("env", {}, {}, "/usr").instructions.external.expect = {"bin/env", "include/stdio.h"};
  EXPECT_EQ(merged(), Strings{"bin/env -> /usr/bin/env"});
}

TEST_F(Merging, RulesCannotLeaveTheTree) {
  Node& node = add("top", {"a"});
  for (const char* path : {"../x", "/etc/x", "a/../../x", ".cairn/stack.json"}) {
    node.instructions.stack.files = {{path, ""}};
    EXPECT_EQ(error_from([&] { merged(); }),
              fmt::format("error: the [stack] rules of top name '{}', which is not a path within the tree", path));
  }
}

TEST_F(Merging, ACopiedProgramFindsLibrariesThatTheRulesLeaveOut) {
  if (!host_has("cc")) GTEST_SKIP() << "needs a C compiler";
  add("low", {"lib/mark"}, {.only = {"nothing"}});
  add("cc", {"bin/mark", "lib/mark"}, {.into = "lib/cc", .omit = {"lib"}, .copy = {"bin/cc"}});
  workspace_.write("low.c", "int low(void) { return 40; }");
  workspace_.write("own.c", "int low(void); int own(void) { return low() + 2; }");
  workspace_.write("main.c", "int own(void); int main(void) { return own(); }");
  compile({"cc", "-shared", "-fPIC", "low.c", "-o", "root/store/low/lib/liblow.so"});
  compile({"cc", "-shared", "-fPIC", "own.c", "-o", "root/store/cc/lib/libown.so", "-Lroot/store/low/lib", "-llow",
           "-Wl,-rpath,$ORIGIN:$ORIGIN/../../../store/low/lib"});
  compile({"cc", "main.c", "-o", "root/store/cc/bin/cc", "-Lroot/store/cc/lib", "-lown", "-Wl,-rpath,$ORIGIN/../lib",
           "-Wl,--allow-shlib-undefined"});
  merged();
  EXPECT_FALSE(fs::is_symlink(tree_ / "lib/cc/bin/cc"));
  EXPECT_EQ(workspace_.run({tree_ / "lib/cc/bin/cc"}).status, 42);
}

}  // namespace
}  // namespace cairn
