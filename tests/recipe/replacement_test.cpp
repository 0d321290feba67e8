#include "source/replacement.hpp"

#include <gmock/gmock.h>

#include "recipe/instructions_json.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

TEST(Replacement, ReplacesTextOrWholeLines) {
  const Workspace space;
  const auto edited = [&](const std::string& text, const Replacement& edit) {
    const fs::path file = space.write("tree/" + edit.file, text);
    apply_replacement(edit, edit.new_text, space.path("tree"), "p@1");
    return read_file(file);
  };
  EXPECT_EQ(edited("a.a\r\n", {"f[1]", "a", "aa"}), "aa.aa\r\n");
  EXPECT_EQ(edited("x x\nkeep\n\n-x-", {"f", "x", "", true}), "keep\n\n");
  EXPECT_EQ(edited("a\n x\nb\n", {"f", "x\n", "y", true}), "a\ny\nb\n");
}

TEST(Replacement, KeepsTheModeAndStaysInTheTree) {
  const Workspace space;
  const auto apply = [&](const std::string& file) {
    return error_from([&] { apply_replacement({file, "old"}, "new", space.path("tree"), "p@1"); });
  };
  const fs::path script = space.write("tree/script", "old", 0555);
  fs::create_hard_link(script, space.path("outside"));
  fs::create_symlink("../outside", space.path("tree/link"));
  EXPECT_EQ(apply("script"), "no error");
  EXPECT_EQ(fs::status(script).permissions(), static_cast<fs::perms>(0555));
  EXPECT_THAT(apply("link"), testing::HasSubstr("cannot replace 'old' in link: a link leads out of the tree"));
  EXPECT_EQ(read_file(space.path("outside")), "old");
  EXPECT_EQ(apply("*.c"),
            "error: the recipe of p@1 cannot replace 'old' in *.c: there is no such file\nhint: correct the entry, or "
            "move it into a [[cases]] for the versions that need it");
}

TEST(Replacement, ReachesTheHashAndTheLockFile) {
  const Instructions edited{.build = {.replace = {{"f", "{old}", "{new}"}}}};
  EXPECT_EQ(hashed_instructions(instructions_from_json(instructions_to_json(edited))).dump(),
            R"({"build":{"replace":[{"file":"f","old":"{old}","new":"{new}"}]}})");
  EXPECT_THAT(placeholders_used_by(edited), testing::ElementsAre("new"));
}

}  // namespace
}  // namespace cairn
