#include "step/compiler_call.hpp"

#include <gtest/gtest.h>

#include "step/offload.hpp"
#include "step/roles.hpp"

namespace cairn {
namespace {

CompilerCall call_of(const std::string& line) { return {split(line, " ")}; }

}  // namespace

TEST(CompilerCall, TellsCompilesFromLinksAndQuestions) {
  EXPECT_EQ(call_of("gcc -c a.c").kind(), JobKind::compile);
  EXPECT_EQ(call_of("gcc a.o -o a").kind(), JobKind::link);
  EXPECT_EQ(call_of("gcc -E a.c -o a.i").kind(), std::nullopt);
  EXPECT_EQ(call_of("gcc --version").kind(), std::nullopt);
  EXPECT_EQ(call_of("gcc -c a.c -o").output(), "");
}

TEST(CompilerCall, AliasesRespellInputsButNotTargetsOrMacros) {
  const CompilerCall call =
      call_of("/s/cc -I/s/inc -isystem /dep/include -I/depot -DX=/s/x -MT /s/a.o -o /s/a.o -c /s/a.c");
  EXPECT_EQ(join(call.with_aliases({{"/s", ".."}, {"/dep", "../inputs/dep"}}).words, " "),
            "/s/cc -I../inc -isystem ../inputs/dep/include -I/depot -DX=/s/x -MT /s/a.o -o /s/a.o -c ../a.c");
}

TEST(Offload, OnlyWholeHipCompilesAreSplit) {
  EXPECT_TRUE(is_hip_compile(call_of("clang++ -x hip --offload-arch=gfx90a -c a.cpp -o a.o")));
  EXPECT_TRUE(is_hip_compile(call_of("amdclang++ --offload-arch=gfx90a -c a.hip -o a.o")));
  EXPECT_FALSE(is_hip_compile(call_of("clang++ -x hip --offload-arch=gfx90a -fgpu-rdc -c a.cpp -o a.o")));
  EXPECT_FALSE(is_hip_compile(call_of("clang++ -fopenmp --offload-arch=gfx90a -c a.cpp -o a.o")));
  EXPECT_FALSE(is_hip_compile(call_of("clang++ -x hip --offload-arch=gfx90a --cuda-device-only -c a.cpp -o a.o")));
}

TEST(PoolClient, DropsEveryJobCountButOne) {
  EXPECT_EQ(without_job_count(split("make -j -j8 -j 16 --jobs=4 --jobs 2 all -k", " ")),
            (Strings{"make", "all", "-k"}));
  EXPECT_EQ(without_job_count({"make", "-j", "1", "install"}), (Strings{"make", "-j1", "install"}));
}

}  // namespace cairn
