#include <gmock/gmock.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

/// A program whose sources tell whether they were given `shared.h`, which none of them includes.
class PrecompiledHeaders : public testing::TestWithParam<std::string>, protected Workspace {
 protected:
  void SetUp() override {
    if (!host_has(GetParam())) GTEST_SKIP() << GetParam() << " is not installed";
  }

  void write_package(const std::string& rules, std::map<std::string, std::string> files = {}) const {
    const auto source = [](const std::string& name) {
      return fmt::format(
          "#include <cstdio>\n#ifndef SHARED\n#define SHARED \"none\"\n#endif\n"
          "int {0} = std::printf(\"{0}:%s \", SHARED);\n",
          name);
    };
    files.insert({{"include/shared.h", "#pragma once\n#define SHARED \"first\"\nstruct Name {};\n"},
                  {"include/more.h", "#undef SHARED\n#define SHARED \"both\"\n"},
                  {"lib/a.cpp", source("a")},
                  {"lib/deep/b.cpp", source("b")},
                  {"main.cpp", source("c") + "int main() {}\n"},
                  {"Makefile",
                   "program: lib/a.o lib/deep/b.o main.o\n\t$(CXX) $^ -o $@\n"
                   "%.o: %.cpp\n\t$(CXX) -I$(CURDIR)/include -I$(@D) -MD -MF $@.d -c $(CURDIR)/$< -o $@\n"
                   "install:\n\tcp program $(PREFIX)\n\tls ../cairn/precompiled >$(PREFIX)/made\n"}});
    package("p", std::string("[variants.other]\ndefault = false\n") + built_by_make + rules, files);
  }

  /// Installs it, and returns what it prints.
  std::string output(const std::string& variant = "~other", const Strings& options = {}) const {
    Strings arguments = {"install", "p" + variant, "%" + GetParam()};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Result result = cairn(arguments);
    return result.status == 0 ? run({location_of(*this, "p" + variant) / "program"}).out : result.err;
  }

  size_t headers_made() const { return occurrences(read_file(location_of(*this, "p") / "made"), ".gch\n"); }
  size_t second_attempts() const { return occurrences(cairn({"log", "p"}).out, "without its precompiled header"); }

  const std::string for_lib = "[[build.precompile]]\nsources = [\"lib/*\"]\nheaders = [\"shared.h\"]\n";
};

TEST_P(PrecompiledHeaders, AreMadeOnceForTheSourcesThatMatch) {
  write_package(for_lib);
  EXPECT_EQ(output(), "a:first b:first c:none ");
  EXPECT_EQ(headers_made(), 1);
  EXPECT_EQ(second_attempts(), 0);
}

TEST_P(PrecompiledHeaders, AreReadInPlaceOfTheirText) {
  write_package(for_lib, {{"include/shared.h", "#pragma message \"parsing shared.h\"\n#define SHARED \"first\"\n"}});
  EXPECT_EQ(output(), "a:first b:first c:none ");
  EXPECT_EQ(occurrences(cairn({"log", "p"}).out, "parsing shared.h"), 0);
}

TEST_P(PrecompiledHeaders, JoinEveryRuleThatMatches) {
  write_package(for_lib + "[[build.precompile]]\nsources = [\"*/deep/*\"]\nheaders = [\"more.h\"]\n");
  EXPECT_EQ(output(), "a:first b:both c:none ");
  EXPECT_EQ(headers_made(), 2);
}

TEST_P(PrecompiledHeaders, AreLeftOutWhereNamesClash) {
  write_package(for_lib, {{"lib/a.cpp", "struct Name { int own; };\n"}});
  EXPECT_EQ(output(), "b:first c:none ");
  EXPECT_EQ(second_attempts(), 1);
}

TEST_P(PrecompiledHeaders, AreLeftOutIfOneIsMissing) {
  write_package("[[build.precompile]]\nsources = [\"*\"]\nheaders = [\"shared.h\", \"generated.h\"]\n");
  EXPECT_EQ(output(), "a:none b:none c:none ");
  EXPECT_EQ(headers_made(), 0);
  EXPECT_EQ(occurrences(cairn({"log", "p"}).out, "which cannot be precompiled"), 3);
}

TEST_P(PrecompiledHeaders, AreLeftOutWhereASourceDefinesAMacroForItsHeaders) {
  write_package(for_lib, {{"include/shared.h",
                           "#pragma once\n#ifdef OWN\n#define SHARED OWN\n#else\n#define SHARED \"first\"\n#endif\n"},
                          {"lib/a.cpp",
                           " # define OWN \"own\"\r\n#include <cstdio>\r\n#include <shared.h>\r\nint a = "
                           "std::printf(\"a:%s \", SHARED);\r\n"}});
  EXPECT_EQ(output(), "a:own b:first c:none ");
}

TEST_P(PrecompiledHeaders, ServeCApartFromCxxAndThroughALink) {
  write_package(for_lib, {{"include/shared.h",
                           "#ifdef __cplusplus\n#define SHARED \"c++\"\n#else\n#define SHARED \"c\"\n#endif\n"},
                          {"lib/d.c", "int puts(const char*);\nint main(void) { return puts(SHARED) < 0; }\n"},
                          {"Makefile",
                           "program:\n\tln -s ../source/lib/d.c ../tmp/link.c\n"
                           "\t$(CC) -Iinclude -c lib/a.cpp -o a.o\n\t$(CC) -iquoteinclude -c ../tmp/link.c -o d.o\n"
                           "\t$(CXX) a.o d.o -o $@\n"
                           "install:\n\tcp program $(PREFIX)\n\tls ../cairn/precompiled >$(PREFIX)/made\n"}});
  EXPECT_EQ(output(), "a:c++ c\n");
  EXPECT_EQ(headers_made(), 2);
}

TEST_P(PrecompiledHeaders, HideNoError) {
  write_package(for_lib, {{"lib/a.cpp", "#error a fault of its own\n"}});
  EXPECT_THAT(output(), testing::HasSubstr("a fault of its own"));
}

TEST_P(PrecompiledHeaders, LeaveTheCompilerCacheRightAndUseful) {
  if (!host_has("ccache")) GTEST_SKIP() << "ccache is not installed";
  const Strings cached = {"--config", write("ccache.toml", "ccache = \"" + path("ccache").string() + "\"\n")};
  environment["CCACHE_DIR"] = path("ccache");
  const auto misses = [&] { return run({"sh", "-c", "ccache --print-stats | grep '^cache_miss'"}).out; };

  // ccache trusts no header that is younger than the compile.
  write_package("prepare = [[\"sh\", \"-c\", \"touch -d yesterday include/*\"]]\n" + for_lib);
  EXPECT_EQ(output("~other", cached), "a:first b:first c:none ");
  EXPECT_EQ(output("+other", cached), "a:first b:first c:none ");
  EXPECT_EQ(misses(), "cache_miss\t3\n");

  ASSERT_EQ(cairn({"uninstall", "p+other"}).status, 0);
  ASSERT_EQ(cairn({"uninstall", "p~other"}).status, 0);
  write_package(for_lib, {{"include/shared.h", "#define SHARED \"changed\"\n"}});
  EXPECT_EQ(output("~other", cached), "a:changed b:changed c:none ");
}

INSTANTIATE_TEST_SUITE_P(Compilers, PrecompiledHeaders, testing::Values("gcc", "clang"),
                         [](const auto& compiler) { return compiler.param; });

}  // namespace
}  // namespace cairn
