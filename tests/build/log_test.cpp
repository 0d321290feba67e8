#include "build/log.hpp"

#include <gtest/gtest.h>

namespace cairn {

TEST(Excerpt, ShowsTheFirstErrorAndNotTheNoiseAroundIt) {
  Excerpt excerpt;
  excerpt.add("checking for library containing strerror: none required");
  for (int i = 0; i < 500; ++i) excerpt.add("compiled " + std::to_string(i));
  for (const char* line : {"a.c:3:1: error: expected ';'", "  3 | }", "    | ^", "one", "two"}) excerpt.add(line);
  for (int i = 0; i < 500; ++i) excerpt.add("still running");
  excerpt.add("make: *** [Makefile:2: a.o] Error 1");
  EXPECT_EQ(excerpt.lines(), (Strings{"compiled 498", "compiled 499", "a.c:3:1: error: expected ';'", "  3 | }",
                                      "    | ^", "one", "two", "make: *** [Makefile:2: a.o] Error 1"}));
}

TEST(Excerpt, AdvisesOnALibraryPastTwoGibibytes) {
  Excerpt excerpt;
  excerpt.add("gemm.o:(.text+0x1c): relocation truncated to fit: R_X86_64_PC32 against `.bss'");
  EXPECT_EQ(excerpt.advice(),
            "the library has outgrown 2 GiB: build for fewer GPU targets, as a Release build without -g, or with "
            "cxxflags=--offload-compress");
}

TEST(Progress, ReadsMakeAndNinja) {
  EXPECT_EQ(progress_in("[ 45%] Building C object a.o").value().done, 45);
  EXPECT_EQ(progress_in("[9/20] Compiling").value().total, 20);
  for (const char* line : {"[", "[%]", "[a/b]", "[ -f x ] || exit", "9/20", "[99999999999999999999/1]"}) {
    EXPECT_FALSE(progress_in(line)) << line;
  }
}

}  // namespace cairn
