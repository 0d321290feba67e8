#include "source/archive.hpp"

#include <random>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "source/packing.hpp"
#include "source/tree_hash.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

struct Unpack : testing::Test {
  Workspace space;
  fs::path out = space.path("out");

  FileTexts unpacked(const std::string& bytes, const UnpackOptions& options = {.drop_top = true}) {
    remove_tree(out);
    unpack_archive(space.write("archive", bytes), out, options);
    return files_under(out);
  }

  std::string refusal(const std::string& bytes, const UnpackOptions& options = {}) {
    std::string error = error_from([&] { unpacked(bytes, options); });
    EXPECT_TRUE(fs::is_empty(out)) << error;
    return error;
  }

  std::string tree_of(const std::vector<Packed>& entries) {
    return tree_hash_of_archive(space.write("archive", pack(entries)), space.path("scratch"));
  }
};

TEST_F(Unpack, ReadsEveryUsualFormat) {
  const std::vector<Packed> entries = {{"p-1/src/a.c", "int a;"}, {"p-1/b", "src/a.c", AE_IFLNK}};
  const FileTexts expected = {{"src/a.c", "int a;"}, {"b", "-> src/a.c"}};
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd"})
    EXPECT_EQ(unpacked(pack(entries, "gnutar", {filter})), expected);
  EXPECT_EQ(unpacked(pack(entries, "ustar", {})), expected);
  EXPECT_EQ(unpacked(pack(entries, "zip", {})), expected);
}

TEST_F(Unpack, DropsTheTopDirectoryOnlyIfItIsAlone) {
  EXPECT_EQ(unpacked(pack({{"./", "", AE_IFDIR}, {"./p/a", "1"}})), (FileTexts{{"a", "1"}}));
  EXPECT_EQ(unpacked(pack({{"p/a", "1"}, {"pq/b", "2"}})), (FileTexts{{"p/a", "1"}, {"pq/b", "2"}}));
  EXPECT_EQ(unpacked(pack({{"Makefile", "all:"}})), (FileTexts{{"Makefile", "all:"}}));
  EXPECT_EQ(unpacked(pack({{"p/a", "1"}}), {}), (FileTexts{{"p/a", "1"}}));
}

TEST_F(Unpack, TakesThePayloadOfPackagesWithItsTopDirectory) {
  EXPECT_EQ(unpacked(pack_deb({{"./usr/share/a", "1"}})), (FileTexts{{"usr/share/a", "1"}}));
  const std::string conda = pack({{"metadata.json", "{}"},
                                  {"info-a-1-0.tar.zst", pack({{"info/index.json", "{}"}}, "paxr", {"zstd"})},
                                  {"pkg-a-1-0.tar.zst", pack({{"lib/a", "1"}}, "paxr", {"zstd"})}},
                                 "zip", {});
  EXPECT_EQ(unpacked(conda), (FileTexts{{"lib/a", "1"}}));
}

TEST_F(Unpack, SelectsASubdirectoryAndOmitsGlobs) {
  const std::string bytes =
      pack({{"p/amd/hip/a", "1"}, {"p/amd/hip/test/b", "2"}, {"p/amd/hip/c.md", "3"}, {"p/amd/hipcc/d", "4"}});
  EXPECT_EQ(unpacked(bytes, {true, "amd/hip", {"test", "*.md"}}), (FileTexts{{"a", "1"}}));
  EXPECT_EQ(refusal(bytes, {true, "amd/comgr"}), "error: the archive has no directory 'amd/comgr'");
}

TEST_F(Unpack, KeepsTimesModesHardLinksAndOddNames) {
  EXPECT_EQ(
      unpacked(pack({{"p/d", "", AE_IFDIR, 02555}, {"p/d/run", "#!", AE_IFREG, 0755}, {"p/größe $x", "p/d/run", 0}})),
      (FileTexts{{"d/run", "#!"}, {"größe $x", "#!"}}));
  struct stat status {};
  ASSERT_EQ(::stat((out / "d/run").c_str(), &status), 0);
  EXPECT_EQ(status.st_mtime, packed_time);
  EXPECT_EQ(status.st_mode & S_IRWXU, unsigned{S_IRWXU});
  EXPECT_EQ(status.st_nlink, 2U);
  EXPECT_EQ(fs::status(out / "d").permissions() & (fs::perms::set_gid | fs::perms::owner_write),
            fs::perms::owner_write);
}

TEST_F(Unpack, RestoresASparseFile) {
  fs::resize_file(space.write("holes", "start"), 1 << 20);
  ASSERT_EQ(space.run({"tar", "--sparse", "-cf", "sparse.tar", "holes"}).status, 0);
  EXPECT_TRUE(unpacked(read_file(space.path("sparse.tar"))) == (FileTexts{{"holes", read_file(space.path("holes"))}}));
}

TEST_F(Unpack, RefusesEveryWayOutOfItsDirectory) {
  const std::string outside = space.write("outside/kept", "mine").parent_path();
  const std::string start = "error: the archive is refused: ";
  EXPECT_EQ(refusal(pack({{"ok", "1"}, {"../outside/new", "x"}})), start + "'../outside/new' has a path with '..'");
  EXPECT_EQ(refusal(pack({{outside + "/new", "x"}})), start + "'" + outside + "/new' has an absolute path");
  EXPECT_EQ(refusal(pack({{"l", outside, AE_IFLNK}, {"l/new", "x"}})), start + "'l/new' lies behind the link 'l'");
  EXPECT_EQ(refusal(pack({{"h", "../outside/kept", 0}})), start + "'h' links to a path with '..'");
  EXPECT_EQ(refusal(pack({{"l", outside, AE_IFLNK}, {"h", "l/kept", 0}})), start + "'l/kept' lies behind the link 'l'");
  EXPECT_EQ(refusal(pack({{"d/a", "1"}, {"d", outside, AE_IFLNK}, {"d/new", "x"}})),
            start + "'d' would replace a directory");
  EXPECT_EQ(unpacked(pack({{"l", outside + "/kept", AE_IFLNK}, {"l", "new"}})), (FileTexts{{"l", "new"}}));
  EXPECT_EQ(files_under(outside), (FileTexts{{"kept", "mine"}}));
}

TEST_F(Unpack, NoMixOfEntriesWritesOutside) {
  space.write("outside/a", "mine");
  const Strings paths = {"a", "b", "a/a", "a/b", "b/a", "./a/", "a/a/a"};
  const Strings targets = {
      "a", "b", "a/a", "b/a", "../outside", "../outside/a", "../../outside", space.path("outside")};
  const std::vector<unsigned> types = {AE_IFREG, AE_IFDIR, AE_IFLNK, AE_IFLNK, 0};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Packed> entries(2 + random() % 3);
    for (Packed& entry : entries) {
      entry = {paths[random() % paths.size()], targets[random() % targets.size()], types[random() % types.size()]};
    }
    error_from([&] { unpacked(pack(entries), {.drop_top = round % 2 == 0}); });
    ASSERT_EQ(files_under(space.path("outside")), (FileTexts{{"a", "mine"}})) << round;
    ASSERT_EQ(fs::hard_link_count(space.path("outside/a")), 1U) << round;
  }
}

TEST_F(Unpack, RefusesSetuidFilesAndDevices) {
  EXPECT_EQ(refusal(pack({{"su", "x", AE_IFREG, 04755}})),
            "error: the archive is refused: 'su' has a setuid or setgid bit");
  EXPECT_EQ(refusal(pack({{"p", "", AE_IFIFO}})), "error: the archive is refused: 'p' is a device, a pipe or a socket");
}

TEST_F(Unpack, RefusesWhatExceedsALimit) {
  const std::string start = "error: the archive is refused: ";
  const std::string bytes = pack({{"a/b/c", std::string(mebibyte, '\0')}, {"d", ""}});
  EXPECT_EQ(refusal(bytes, {.limits = {.size = mebibyte}}), start + "it unpacks to over " + format_size(mebibyte));
  EXPECT_EQ(refusal(bytes, {.limits = {.entries = 1}}), start + "it has over 1 entries");
  EXPECT_EQ(refusal(bytes, {.limits = {.depth = 2}}), start + "'a/b/c' is nested over 2 deep");
  EXPECT_EQ(refusal(bytes, {.limits = {.expansion = 100, .small = 1000}}),
            start + "it unpacks to over 100 times its size");
  EXPECT_EQ(refusal(pack({{"a", "1"}}, "paxr", {"gzip", "gzip", "gzip"})),
            start + "it is compressed 3 times over, and the limit is 2");
}

TEST_F(Unpack, ReportsDamage) {
  const std::string whole = pack({{"a", std::string(5000, 'x')}}, "ustar", {});
  EXPECT_THAT(refusal(whole.substr(0, 3000)), testing::StartsWith("error: the archive cannot be read: Truncated"));
  EXPECT_EQ(refusal("<html></html>"), "error: the archive cannot be read: Unrecognized archive format");
}

TEST_F(Unpack, LeavesADirectoryThatIsInUse) {
  space.write("out/kept", "mine");
  EXPECT_EQ(error_from([&] { unpack_archive(space.write("archive", "junk"), out); }),
            "error: cannot unpack into " + out.string() + ": it is not empty");
  EXPECT_EQ(read_file(out / "kept"), "mine");
}

TEST_F(Unpack, TreeHashFollowsContentAlone) {
  const std::string tree = tree_of({{"HIP-6/a", "1"}, {"HIP-6/d/b", "a", AE_IFLNK}});
  // printf 'file\0a\0%s\0link\0d/b\0a\0' "$(printf 1 | sha256sum | cut -c-64)" | sha256sum
  EXPECT_EQ(tree, "4e2ff571e28066f808b01f41eec332126043707bfab3ec1b5e79f6892d4c5293");
  EXPECT_EQ(
      tree,
      tree_of(
          {{"hip/d/b", "a", AE_IFLNK}, {"hip/e", "", AE_IFDIR}, {"hip/.git/x", ""}, {"hip/a", "1", AE_IFREG, 0600}}));
  EXPECT_NE(tree, tree_of({{"p/a", "2"}, {"p/d/b", "a", AE_IFLNK}}));
  EXPECT_NE(tree, tree_of({{"p/a", "1", AE_IFREG, 0755}, {"p/d/b", "a", AE_IFLNK}}));
  EXPECT_NE(tree, tree_of({{"p/a", "1"}, {"p/d/b", "a"}}));
}

}  // namespace
}  // namespace cairn
