#include "impact/dead_features.hpp"

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace cairn {
namespace {

Strings dead_in(const StringMap& logs, const Strings& arguments = {}) {
  const Workspace workspace;
  for (const auto& [name, text] : logs) workspace.write("logs/" + name, text);
  Node node{.name = "mpi"};
  node.instructions.build.args = arguments;
  Strings texts;
  for (const DeadFeature& dead : dead_features_of(node, BuildLogs(workspace.path("logs")), {"hip", "numa", "cuda"})) {
    texts.push_back(dead.text);
  }
  return texts;
}

TEST(DeadFeatures, AutoconfMissesCountUnlessTurnedOffOrBesideThePoint) {
  const std::string output = R"(checking for windows.h... no
checking hip/hip_runtime.h usability... no
checking for cuda.h... no
checking for numa.h... yes
checking for numa_old.h... (cached) no
configure: WARNING: HIP Runtime not found
configure: WARNING: unrecognized options: --with-rcom
)";
  EXPECT_EQ(dead_in({{"configure.out", output}}, {"--with-hip={hip}", "--without-cuda", "--with-rcom"}),
            (Strings{"--with-rcom was passed, and the build system did not use it",
                     "--with-hip={hip} was passed, yet its build did not find: "
                     "\"HIP Runtime not found\", hip/hip_runtime.h"}));
}

TEST(DeadFeatures, ConfigLogServesWhenNothingWasPrinted) {
  EXPECT_EQ(dead_in({{"config.log",
                      "configure:10: checking for numa_available in -lnuma\nconfigure:12: cc x.c\n"
                      "| int main;\nconfigure:20: result: no\n"}}),
            Strings{"no flag names numa, and its build did not find: libnuma"});
}

TEST(DeadFeatures, CMakeAndMesonNameWholePackages) {
  EXPECT_EQ(dead_in({{"configure.out",
                      "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)\n"
                      "-- Could NOT find GTest\nRun-time dependency cairo found: NO (tried pkgconfig)\n"
                      "Run-time dependency zlib found: YES 1.2\n"},
                     {"CMakeCache.txt", "NUMA_LIBRARY:FILEPATH=NUMA_LIBRARY-NOTFOUND\n"}},
                    {"-DUSE_GTEST=OFF"}),
            (Strings{"no flag names cairo, and its build did not find: cairo",
                     "no flag names doxygen, and its build did not find: Doxygen",
                     "no flag names numa, and its build did not find: NUMA_LIBRARY"}));
}

}  // namespace
}  // namespace cairn
