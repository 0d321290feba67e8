#include <gmock/gmock.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

/// A library and its program, built with the host's libtool as automake would use it. The script notes each call.
class Libtool : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    if (!host_has("libtool")) GTEST_SKIP() << "libtool is not installed";
  }

  Result install(const std::string& flags, bool static_too = false, const std::string& answer = "42") const {
    std::string script = read_file(*find_program("libtool", environment.at("PATH")));
    script.insert(script.find('\n') + 1, "echo \"$*\" >>calls\n");
    if (!static_too) script = replace_all(script, "\nbuild_old_libs=yes\n\n", "\nbuild_old_libs=no\n\n");
    const std::string makefile = fmt::format(R"(top_builddir = .
LIBTOOL = ./libtool
program: libanswer.la
	$(LIBTOOL) --tag=CC --mode=link $(CC) ../source/main.c libanswer.la -o $@
libanswer.la: deep/answer.lo
	$(LIBTOOL) --tag=CC --mode=link $(CC) $^ -rpath $(prefix)/lib -o $@
deep/answer.lo:
	$(LIBTOOL) --silent --tag=CC --mode=compile $(CC) {} -c -o $@ ../source/answer.c
install:
	mkdir $(prefix)/lib $(prefix)/bin
	cp calls $(prefix)
	$(LIBTOOL) --mode=install install libanswer.la $(prefix)/lib
	$(LIBTOOL) --mode=install install program $(prefix)/bin
)",
                                             flags);
    package("p", "[build]\nsystem = \"autotools\"\nbypass_libtool = true\n",
            {{"configure",
              "#!/bin/sh\nmkdir deep\ninstall ../source/libtool.in libtool\n"
              "echo \"prefix = ${1#--prefix=}\" | cat - ../source/Makefile.in >Makefile\n"},
             {"libtool.in", script},
             {"Makefile.in", makefile},
             {"answer.c", "int answer = " + answer + ";\nint ask(void) { return answer; }\n"},
             {"main.c", "int ask(void);\nint main(void) { return ask(); }\n"}});
    return cairn({"install", "p"});
  }

  int answer() const { return run({location_of(*this, "p") / "bin/program"}).status; }
  size_t compiles_by_the_script() const {
    return occurrences(read_file(location_of(*this, "p") / "calls"), "=compile");
  }
};

TEST_F(Libtool, LinksWhatWasCompiledWithoutIt) {
  const Result result = install("-fno-pic '-DANSWER=40 + PIC'", false, "ANSWER");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(answer(), 41);
  EXPECT_EQ(compiles_by_the_script(), 0);
}

TEST_F(Libtool, StillCompilesWithOptionsOfItsOwn) {
  const Result result = install("-O2 -Wc,-DANSWER=7", false, "ANSWER");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(answer(), 7);
  EXPECT_EQ(compiles_by_the_script(), 1);
}

TEST_F(Libtool, StillCompilesForAStaticLibrary) {
  const Result result = install("", true);
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(fs::exists(location_of(*this, "p") / "lib/libanswer.a"));
  EXPECT_EQ(compiles_by_the_script(), 1);
}

TEST_F(Libtool, AFailedCompileFailsTheBuild) {
  const Result result = install("", false, "undeclared_name");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, testing::HasSubstr("undeclared_name"));
}

}  // namespace
}  // namespace cairn
