#include <algorithm>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// Builds whose jobs sign in and out of one ledger. A job lingers until `pool_limit` are in, or gives up, so that the
/// most at once shows what the pool allows, however slow the machine is.
class Jobs : public testing::Test, protected Workspace {
 protected:
  std::string job_script(int pool_limit) const {
    return fmt::format(
        "#!/bin/sh\ncd {}\necho + >>ledger\n"
        "for try in $(seq 200); do [ $(grep -c + ledger) -ge {} ] && break; sleep 0.02; done\n"
        "sleep 0.15\necho - >>ledger\n",
        path().string(), pool_limit);
  }

  int most_at_once() const {
    int now = 0;
    int most = 0;
    for (const std::string& line : lines_of(read_file(path("ledger"))))
      most = std::max(most, now += line == "+" ? 1 : -1);
    return most;
  }

  Result install(Strings arguments) const {
    arguments.insert(arguments.begin(), {"install", "--config", no_sandbox_config(*this)});
    return cairn(arguments);
  }

  static constexpr const char* install_rule = "install:\n\ttouch $(PREFIX)/file\n";
};

TEST_F(Jobs, NestedBuildsThatNameTheirOwnCountsShareOnePool) {
  for (const char* name : {"one", "two", "three"}) {
    package(
        name, built_by_make,
        {{"job", job_script(4)},
         {"Makefile", std::string("all: a b\na:\n\t$(MAKE) -j8 -f inner\nb:\n\tmake -j 8 -f inner\n") + install_rule},
         {"inner", "all: 1 2 3\n1 2 3:\n\t./job\n"}});
  }
  const Result result = install({"one", "two", "three", "-j4"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(most_at_once(), 4);
}

TEST_F(Jobs, OnePackageAloneUsesEverySlot) {
  package("wide", built_by_make,
          {{"job", job_script(5)},
           {"Makefile", std::string("all: 1 2 3 4 5 6 7\n1 2 3 4 5 6 7:\n\t./job\n") + install_rule}});
  ASSERT_EQ(install({"wide", "-j5"}).status, 0);
  EXPECT_EQ(most_at_once(), 5);
}

TEST_F(Jobs, NinjaStaysWithinThePool) {
  if (!host_has("ninja")) GTEST_SKIP() << "ninja is not installed";
  package("nested", built_by_make,
          {{"job", job_script(2)},
           {"Makefile", std::string("all:\n\tninja -j9\n") + install_rule},
           {"build.ninja", "rule job\n  command = ./job\nbuild 1: job\nbuild 2: job\nbuild 3: job\nbuild 4: job\n"}});
  ASSERT_EQ(install({"nested", "-j2"}).status, 0);
  EXPECT_LE(most_at_once(), 2);
}

TEST_F(Jobs, SerialPackagesRunSideBySide) {
  for (const char* name : {"one", "two"}) {
    package(name, built_by_make, {{"job", job_script(2)}, {"Makefile", std::string("all:\n\t./job\n") + install_rule}});
  }
  ASSERT_EQ(install({"one", "two", "-j2"}).status, 0);
  EXPECT_EQ(most_at_once(), 2);
}

TEST_F(Jobs, LinksWaitForMemory) {
  // The compiler driver runs whatever -wrapper names in place of the linker.
  package(
      "heavy", std::string("[cost]\ncompile_mb = 100\nlink_mb = 8000\n") + built_by_make,
      {{"job", job_script(2)},
       {"Makefile", std::string("all: 1 2 3 4\n1 2 3 4:\n\t$(CC) -wrapper $(CURDIR)/job -lc -o $@\n") + install_rule}});
  const Result result = install({"heavy", "-j4", "--memory", "16G"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(most_at_once(), 2);
}

TEST_F(Jobs, WhatCannotFitIsSaidBeforeTheBuild) {
  package("heavy", std::string("[cost]\nlink_mb = 8192\nstage_mb = 1e11\n") + built_by_make,
          {{"Makefile", install_rule}});
  EXPECT_EQ(install({"heavy", "--memory", "4G"}).err,
            "error: one link of heavy@1.0 needs about 8.0 GiB, and the memory limit is 4.0 GiB\n"
            "hint: raise --memory, or use a larger node\n");
  EXPECT_THAT(install({"heavy", "--memory", "9G"}).err,
              testing::StartsWith("warning: the build trees need about 93 PiB, and "));
}

TEST_F(Jobs, AJobKilledForMemoryIsNamedAndRetriedWithFewerNeighbours) {
  const std::string events = write("sys/fs/cgroup/memory.events", "oom_kill 0\n");
  package("hungry", built_by_make,
          {{"victim", "#!/bin/sh\ngrep -q 1 " + events + " && exit\necho 'oom_kill 1' >" + events + "\nkill -9 $$\n"},
           {"job", job_script(1)},
           {"Makefile", std::string("all: 1 2 3 4\n1 2 3 4: big\n\t./job\nbig: small\n\t./victim\n"
                                    "small:\n\t@echo compiled small; touch small\n") +
                            install_rule}});
  const Result result = install({"hungry", "-j4"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(
      result.err,
      HasSubstr("warning: hungry@1.0: out of memory: the kernel killed a job; retrying with at most 2 at once\n"));
  EXPECT_LE(most_at_once(), 2);
  EXPECT_EQ(occurrences(cairn({"log", "hungry"}).out, "compiled small"), 1);
}

}  // namespace
}  // namespace cairn
