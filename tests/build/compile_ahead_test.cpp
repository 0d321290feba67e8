#include <gmock/gmock.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// A program in a subdirectory, and the library that it links to.
class CompileAhead : public testing::Test, protected Workspace {
 protected:
  Result install(const std::string& targets) const {
    package("p", "[build]\nsystem = 'cmake'\ncompile_ahead = " + targets,
            {{"CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.21)\nproject(p C)\nadd_library(part part.c)\nadd_subdirectory(sub)\n"},
             {"part.c", "int part(void) { return 0; }\n"},
             {"sub/CMakeLists.txt", "add_executable(p main.c)\ntarget_link_libraries(p part)\ninstall(TARGETS p)\n"},
             {"sub/main.c", "int part(void);\nint main(void) { return part(); }\n"}});
    return cairn({"install", "p"});
  }
};

TEST_F(CompileAhead, AProgramIsCompiledOnceAndBeforeItsLibraryIsLinked) {
  ASSERT_EQ(install("['part', 'p']").status, 0);
  EXPECT_EQ(run({location_of(*this, "p") / "bin/p"}).status, 0);
  const std::string log = cairn({"log", "p"}).out;
  const std::string compiling = "Building C object sub/CMakeFiles/p.dir/main.c.o";
  EXPECT_EQ(occurrences(log, compiling), 1);
  EXPECT_THAT(log.substr(0, log.find("Linking C static library")), HasSubstr(compiling));
}

TEST_F(CompileAhead, AnUnknownTargetIsAnError) {
  EXPECT_THAT(install("['prat']").err, HasSubstr("'prat' in build.compile_ahead of p@1.0 is no CMake target"));
}

}  // namespace
}  // namespace cairn
