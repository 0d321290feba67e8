#include "base/files.hpp"

#include <gtest/gtest.h>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "support/workspace.hpp"

namespace cairn {

TEST(Files, PublishingReplacesAndLeavesNoDraft) {
  const TemporaryDirectory directory;
  const fs::path file = directory.path() / "a/file";
  publish_file(file, "old");
  publish_file(file, "abc");
  EXPECT_EQ(list_directory(file.parent_path()), Paths{file});
  EXPECT_EQ(sha256_of_file(file), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Files, RemovesReadOnlyTrees) {
  const Workspace workspace;
  workspace.write("tree/locked/file", "");
  fs::permissions(workspace.path("tree/locked"), fs::perms::owner_read | fs::perms::owner_exec);
  remove_tree(workspace.path("tree"));
  EXPECT_FALSE(fs::exists(workspace.path("tree")));
}

TEST(Files, WithinComparesWholeComponents) {
  EXPECT_TRUE(is_within("/a/b", "/a/"));
  EXPECT_TRUE(is_within("/a", "/a"));
  EXPECT_FALSE(is_within("/ab", "/a"));
  EXPECT_FALSE(is_within("/a/../b", "/a"));
}

TEST(Documents, ANewerFormatIsRefusedByName) {
  EXPECT_EQ(error_from([] { parse_document(R"({"format": 2})", "site.lock"); }),
            "error: site.lock: format 2 is newer than this cairn, which reads up to format 1\n"
            "hint: use the release of cairn that wrote it, or a later one");
}

}  // namespace cairn
