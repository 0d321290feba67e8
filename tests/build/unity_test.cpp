#include <set>

#include <gmock/gmock.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// A program in a subdirectory, whose sources each print how many sources had been read when they were compiled.
class Unity : public testing::Test, protected Workspace {
 protected:
  Result install(const std::string& build) const {
    std::map<std::string, std::string> files = {
        {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p CXX)\nadd_subdirectory(sub)\n"},
        {"sub/CMakeLists.txt", "add_executable(p a1.cpp a2.cpp b1.cpp b2.cpp ../main.cpp)\ninstall(TARGETS p)\n"},
        {"main.cpp", "int main() {}\n"}};
    for (const std::string name : {"a1", "a2", "b1", "b2"}) {
      files["sub/" + name + ".cpp"] =
          fmt::format("#include <cstdio>\nint {0} = std::printf(\"{0}:%d %s\\n\", __COUNTER__ + 1, __FILE__);\n", name);
    }
    package("p", "[build]\n" + build, files);
    return cairn({"install", "p"});
  }

  std::string printed() const { return run({location_of(*this, "p") / "bin/p"}).out; }

  std::string counts() const {
    std::set<std::string> words;
    for (const std::string& line : lines_of(printed())) words.insert(split(line, " ").at(0));
    return join(words, " ");
  }

  const std::string cmake = "system = 'cmake'\n";
};

TEST_F(Unity, CompilesAGroupAsOneFileAndOtherSourcesAlone) {
  ASSERT_EQ(install(cmake + "unity = [['sub/a*.cpp']]").status, 0);
  EXPECT_EQ(counts(), "a1:1 a2:2 b1:1 b2:1");
  EXPECT_THAT(printed(), testing::Not(HasSubstr(path("stage").string())));
}

TEST_F(Unity, ASourceBelongsToTheFirstGroupThatMatches) {
  ASSERT_EQ(install(cmake + "unity = [['sub/a2.cpp'], ['sub/*.cpp']]").status, 0);
  EXPECT_EQ(counts(), "a1:1 a2:1 b1:2 b2:3");
}

TEST_F(Unity, ALaterArgumentTurnsItOff) {
  ASSERT_EQ(install(cmake + "unity = [['sub/*.cpp']]\nargs = ['-DCMAKE_UNITY_BUILD=OFF']").status, 0);
  EXPECT_EQ(counts(), "a1:1 a2:1 b1:1 b2:1");
}

TEST_F(Unity, AGlobThatAddsNothingIsAnError) {
  EXPECT_THAT(install(cmake + "unity = [['sub/*.cpp'], ['sub/a1.cpp']]").err,
              HasSubstr("'sub/a1.cpp' adds no source to its group in build.unity of p@1.0"));
}

TEST_F(Unity, AKeyOfAnotherBuildSystemIsAnError) {
  EXPECT_THAT(install("system = 'make'\nunity = [['sub/*.cpp']]").err,
              HasSubstr("p has the build system 'make', but build.unity is for 'cmake'"));
  EXPECT_THAT(install(cmake + "bypass_libtool = true").err,
              HasSubstr("p has the build system 'cmake', but build.bypass_libtool is for 'autotools'"));
}

}  // namespace
}  // namespace cairn
