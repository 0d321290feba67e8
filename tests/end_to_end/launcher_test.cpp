#include <gmock/gmock.h>

#include "base/hash.hpp"
#include "support/builds.hpp"
#include "support/http_server.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A checkout with the real ./cairn, on a host whose compiler, CMake and package managers only note their calls.
class Launcher : public testing::Test {
 protected:
  Launcher() {
    for (const char* file : {"src/main.cpp", "data/table", "cmake/rules", "CMakeLists.txt", "CMakePresets.json"}) {
      host_.write(checkout_ / file, "");
    }
    for (const char* name : {"cairn", "check", "bootstrap"}) {
      fs::copy(source_directory() / name, checkout_ / name, fs::copy_options::recursive);
    }
    host_.environment["PATH"] = host_.path("bin").string() + ":/usr/bin:/bin";
    for (const char* name : {"make", "patch", "bwrap", "perl", "python3"}) stand_in(name, "");
    for (const char* name : {"apt-get", "sudo", "micromamba"}) stand_in(name, "exit 1");
    stand_in("id", "echo 1000");
    stand_in("ctest", "");
    stand_in("c++", R"(case $1 in
-E) ! grep -qFf "$HOME/absent" ;;
-print*) echo /usr/lib/libstdc++.so.6 ;;
esac)");
    stand_in("cmake", R"sh(case $1 in
--version) echo cmake version 3.25.1 ;;
--build)
  case $2 in *.build) exit ;; esac
  echo compiling; cat; mkdir -p "$2/bin"; [ ! -e "$HOME/broken" ] || exit 2
  printf '#!/bin/sh\necho "ran $#: $*"; cat; exit 3\n' >"$2/bin/cairn"; chmod +x "$2/bin/cairn" ;;
esac)sh");
    host_.write("home/absent", "");
  }

  void stand_in(const std::string& name, const std::string& body) const {
    host_.write("bin/" + name, fmt::format("#!/bin/sh\necho \"{} $*\" >>\"$HOME/calls\"\n{}\n", name, body), 0755);
  }

  Result launch() const { return host_.run({checkout_ / "cairn", "a b"}); }
  std::string calls() const { return read_file(host_.path("home/calls")); }
  size_t builds() const { return occurrences(calls(), "--target cairn"); }

  Workspace host_;
  fs::path checkout_ = host_.path("my checkout");
};

TEST_F(Launcher, BuildsOnceAndLeavesTheStreamsToCairn) {
  const Result first = host_.run({"sh", "-c", R"(echo input | "$0" 'a b' c)", checkout_ / "cairn"});
  EXPECT_EQ(first.status, 3);
  EXPECT_EQ(first.out, "ran 2: a b c\ninput\n");
  EXPECT_THAT(first.err, HasSubstr("compiling\n"));
  EXPECT_EQ(launch().err, "");
  EXPECT_EQ(builds(), 1U);
}

TEST_F(Launcher, RebuildsWhenSourcesChangeOrABuildFailed) {
  launch();
  host_.write(checkout_ / "src/main.cpp", "changed");
  host_.write("home/broken", "");
  EXPECT_EQ(launch().out, "");
  fs::remove(host_.path("home/broken"));
  EXPECT_EQ(launch().out, "ran 1: a b\n");
  fs::remove(checkout_ / "data/table");
  launch();
  EXPECT_EQ(builds(), 4U);
}

TEST_F(Launcher, SeveralAtOnceShareOneBuild) {
  const Result all = host_.run({"sh", "-c", R"("$0" & "$0" & "$0" & wait)", checkout_ / "cairn"});
  EXPECT_EQ(all.out, "ran 0: \nran 0: \nran 0: \n");
  EXPECT_EQ(builds(), 1U);
}

TEST_F(Launcher, TakesOverFromADeadBuild) {
  make_directories(checkout_ / "build");
  fs::create_symlink(std::string(trim(host_.run({"uname", "-n"}).out)) + " 99999999", checkout_ / "build/lock");
  EXPECT_EQ(launch().out, "ran 1: a b\n");
}

TEST_F(Launcher, BuildsInTheUsersCacheIfTheCheckoutIsClosed) {
  // Closed to root too, which modes are not.
  host_.write(checkout_ / "build", "");
  EXPECT_EQ(launch().out, "ran 1: a b\n");
  EXPECT_EQ(launch().err, "");
  EXPECT_EQ(list_directory(host_.path("home/.cache/cairn")).size(), 1U);
}

TEST_F(Launcher, CheckSharesItsBuild) {
  EXPECT_EQ(host_.run({checkout_ / "check", "-R", "spec"}).status, 0);
  EXPECT_THAT(calls(), HasSubstr("-DCAIRN_TESTS=ON"));
  EXPECT_THAT(calls(), testing::EndsWith(" -R spec\n"));
  EXPECT_EQ(launch().err, "");
}

TEST_F(Launcher, AsksAptForWhatIsMissingIfItMay) {
  host_.write("home/absent", "cadical.hpp\nrapidcheck.h\n");
  stand_in("id", "echo 0");
  stand_in("apt-get", R"(: >"$HOME/absent")");
  EXPECT_EQ(launch().out, "ran 1: a b\n");
  EXPECT_THAT(calls(), HasSubstr(" install -y --no-install-recommends libcadical-dev\n"));
  EXPECT_THAT(calls(), Not(HasSubstr("micromamba")));
}

TEST_F(Launcher, OtherwiseBuildsWhatIsMissingFromPinnedArchives) {
  host_.write("home/absent", "gelf.h\nFMT_VERSION\n");
  host_.environment["CAIRN_MIRROR"] = "mirror";
  make_directories(checkout_ / "build/dependencies/built");
  EXPECT_EQ(launch().out, "ran 1: a b\n");
  EXPECT_THAT(calls(), HasSubstr(" -DLIBRARIES=fmt;elf\n"));
  EXPECT_THAT(calls(), HasSubstr("-DCMAKE_PREFIX_PATH=" + (checkout_ / "build/dependencies/built").string()));
  EXPECT_THAT(calls(), Not(HasSubstr("micromamba")));
}

TEST_F(Launcher, WithNowhereToDownloadFromItTakesEveryLibraryFromConda) {
  host_.write("home/absent", "cadical.hpp\n");
  stand_in("micromamba", R"(mkdir -p "$5/include"; touch "$5/include/cadical.hpp")");
  EXPECT_EQ(launch().out, "ran 1: a b\n");
  const std::string prefix = checkout_ / "build/dependencies/libraries";
  EXPECT_THAT(calls(), HasSubstr("--prefix " + prefix + " --override-channels --channel conda-forge cli11<3 fmt<13 "));
  EXPECT_THAT(calls(), HasSubstr("-DCMAKE_PREFIX_PATH=" + prefix));
}

TEST_F(Launcher, WithoutACompilerItNamesWaysThatNeedNoRoot) {
  for (const char* name : {"c++", "g++", "clang++"}) stand_in(name, "exit 1");
  const Result result = launch();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("needs make and GCC 11 or later. Without root, do one of these:\n"));
  EXPECT_EQ(builds(), 0U);
}

/// bootstrap/download.sh, with one archive pinned at two addresses of a server.
class PinnedDownload : public Launcher {
 protected:
  void SetUp() override {
    if (!host_has("curl")) GTEST_SKIP() << "needs curl";
    host_.write(checkout_ / "recipes/cairn-bootstrap/recipe.toml",
                fmt::format("name = \"z\"\nsources = [\n  {{ url = \"{0}first\", sha256 = \"{1}\" }},\n"
                            "  {{ url = \"{0}z.tar\", sha256 = \"{1}\" }},\n]\n",
                            server_.url(), sum_));
    host_.write("served/first", "a login page");
    host_.write("served/z.tar", "archive");
  }

  Result download() const { return host_.run({checkout_ / "bootstrap/download.sh", "z", "saved"}); }

  const std::string sum_ = sha256_of_text("archive");
  const HttpServer server_{host_.path("served")};
};

TEST_F(PinnedDownload, TakesTheFirstAddressWithTheRightBytes) {
  host_.environment["CAIRN_OFFLINE"] = "No";
  ASSERT_EQ(download().status, 0);
  EXPECT_EQ(read_file(host_.path("saved")), "archive");
}

TEST_F(PinnedDownload, OfflineOnlyAMirrorServes) {
  host_.environment["CAIRN_MIRROR"] = "my mirror";
  host_.write("my mirror/" + sum_, "damaged");
  const Result refused = download();
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr(sum_ + ": its checksum is not the pinned one\n"));
  EXPECT_FALSE(fs::exists(host_.path("saved")));

  host_.write("my mirror/" + sum_, "archive");
  EXPECT_EQ(download().status, 0);
  EXPECT_TRUE(server_.requests().empty());
}

}  // namespace
}  // namespace cairn
