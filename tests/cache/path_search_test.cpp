#include "cache/path_search.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace cairn {
namespace {

TEST(PathSearch, FindsEachPathUnderAnyParent) {
  const Strings paths = {"/r/store/a-1", "/r/store/b-2", "/up/store/c-3"};
  EXPECT_EQ(find_paths("-L/r/store/b-2/lib:/r/store/z-9:/up/store/c-3/r/store/a-1", paths),
            (std::vector<PathMatch>{{2, 1}, {32, 2}, {45, 0}}));
}

TEST(PathSearch, APathThatEndsInAnotherCountsOnce) {
  EXPECT_EQ(find_paths("/mnt/r/store/a-1", {"/r/store/a-1", "/mnt/r/store/a-1"}), (std::vector<PathMatch>{{0, 1}}));
}

TEST(PathSearch, TheSizeOfThePiecesDoesNotMatter) {
  const TemporaryDirectory directory;
  const Strings paths = {"/r/a", "/m/r/a", "/r/bb"};
  EXPECT_TRUE(rc::check([&] {
    const std::string bytes = join(
        *rc::gen::container<Strings>(rc::gen::elementOf(Strings{"/r", "/m", "/a", "/bb", "/r/a", "x", {'\0'}})), "");
    write_file(directory.path() / "file", bytes);
    const FileMatches found = find_paths_in_file(directory.path() / "file", paths, *rc::gen::inRange(1, 12));
    RC_ASSERT(found.matches == find_paths(bytes, paths));
    RC_ASSERT(found.text == (bytes.find('\0') == std::string::npos));
  }));
}

}  // namespace
}  // namespace cairn
