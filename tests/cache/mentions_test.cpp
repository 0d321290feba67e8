#include "cache/mentions.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace cairn {
namespace {

TEST(Mentions, FindsEachPathUnderAnyParent) {
  const Strings paths = {"/r/store/a-1", "/r/store/b-2", "/up/store/c-3"};
  EXPECT_EQ(find_mentions("-L/r/store/b-2/lib:/r/store/z-9:/up/store/c-3/r/store/a-1", paths),
            (std::vector<Mention>{{2, 1}, {32, 2}, {45, 0}}));
}

TEST(Mentions, APathThatEndsInAnotherCountsOnce) {
  EXPECT_EQ(find_mentions("/mnt/r/store/a-1", {"/r/store/a-1", "/mnt/r/store/a-1"}), (std::vector<Mention>{{0, 1}}));
}

TEST(Mentions, TheSizeOfThePiecesDoesNotMatter) {
  const TemporaryDirectory directory;
  const Strings paths = {"/r/a", "/m/r/a", "/r/bb"};
  EXPECT_TRUE(rc::check([&] {
    const std::string bytes = join(
        *rc::gen::container<Strings>(rc::gen::elementOf(Strings{"/r", "/m", "/a", "/bb", "/r/a", "x", {'\0'}})), "");
    write_file(directory.path() / "file", bytes);
    const FileMentions found = find_mentions_in_file(directory.path() / "file", paths, *rc::gen::inRange(1, 12));
    RC_ASSERT(found.mentions == find_mentions(bytes, paths));
    RC_ASSERT(found.text == (bytes.find('\0') == std::string::npos));
  }));
}

}  // namespace
}  // namespace cairn
