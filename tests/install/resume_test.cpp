#include <csignal>

#include <gtest/gtest.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

/// A build that hangs in the middle of writing `second`, until the test opens a gate.
class Resume : public testing::Test, protected Workspace {
 protected:
  Resume() {
    make_directories(path("gate"));
    write("root/config.toml", "sandbox_paths = ['../gate']");
  }

  std::string gate_is_open() const { return "[ -e " + path("gate/open").string() + " ]"; }

  void add_package(const std::string& second_rule) const {
    package("long", built_by_make,
            {{"first.c", "int first;\n"},
             {"spare", ""},
             {"slow", "#!/bin/sh\necho half >second\n" + gate_is_open() + " || { echo hanging; sh -c 'sleep 600; :' " +
                          marker() + "; }\necho whole >second\n"},
             {"Makefile", "all: second\nfirst.o:\n\t$(CC) -c first.c -o first.o\nsecond: first.o\n\t" + second_rule +
                              "\ninstall:\n\tcp second $(PREFIX)\n"}});
  }

  /// On the command line of the hanging process alone.
  std::string marker() const { return "hanging-" + path().filename().string(); }

  /// Runs `action` once the build hangs, with $pid set, then waits until no process of it is left.
  Result interrupt(const std::string& action, const Strings& options = {}) const {
    Strings install = {cairn_program(), "install", "long", "--repo=repo", "--root=root", "--stage=stage"};
    install.insert(install.end(), options.begin(), options.end());
    write("interrupt", shell_line(install) +
                           " & pid=$!\n"
                           "for try in $(seq 1500); do pgrep -f " +
                           marker() + " >/dev/null && break; sleep 0.02; done\n" + action +
                           "\nwait $pid; status=$?\n"
                           "for try in $(seq 500); do pgrep -f '" +
                           marker() + "|" + path("root").string() +
                           "' >/dev/null || exit $status; sleep 0.02; done\n"
                           "echo a process outlived cairn\n");
    return run({"sh", "interrupt"});
  }

  fs::path source() const { return list_directory(list_directory(path("stage")).at(0)).at(0) / "source"; }

  void expect_completion(size_t compiles_of_first) const {
    write("gate/open", "");
    const Result result = cairn({"install", "long"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_file(location_of(*this, "long") / "second"), "whole\n");
    EXPECT_EQ(occurrences(cairn({"log", "long"}).out, "-c first.c"), compiles_of_first);
  }
};

class ResumeAfterSignal : public Resume, public testing::WithParamInterface<std::tuple<int, bool>> {};

TEST_P(ResumeAfterSignal, NoObjectIsRepeatedAndNoHalfIsTrusted) {
  const auto [signal, sandboxed] = GetParam();
  add_package("./slow");
  const Result result = interrupt(fmt::format("kill -{} $pid", signal),
                                  sandboxed ? Strings{} : Strings{"--config", no_sandbox_config(*this)});
  EXPECT_EQ(result.status, 128 + signal) << result.err;
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(cairn({"location", "long"}).status, 1);
  expect_completion(1);
}

INSTANTIATE_TEST_SUITE_P(Signals, ResumeAfterSignal,
                         testing::Combine(testing::Values(SIGINT, SIGTERM, SIGKILL), testing::Bool()));

TEST_F(Resume, ACompilersHalfObjectIsDiscardedEvenIfMakeCouldNot) {
  add_package("$(CC) -wrapper ./slow -S first.c -o second -I" + path("victim").string() + "\n.PRECIOUS: second");
  interrupt("pkill -9 -f '^/[^ ]*gcc .*" + path("victim").string() + "'");
  ASSERT_EQ(read_file(source() / "second"), "half\n");
  expect_completion(1);
}

TEST_F(Resume, AFailedRuleLeavesNoHalfTarget) {
  add_package("echo half >second; " + gate_is_open() + " && echo whole >second");
  EXPECT_EQ(cairn({"install", "long"}).status, 1);
  expect_completion(1);
}

TEST_F(Resume, APartlyPurgedStageStartsAfresh) {
  add_package("cat spare && false");
  EXPECT_EQ(cairn({"install", "long"}).status, 1);
  fs::remove(source() / "spare");
  EXPECT_EQ(cairn({"install", "long"}).status, 1);
  EXPECT_TRUE(fs::exists(source() / "spare"));
  EXPECT_EQ(occurrences(cairn({"log", "long"}).out, "-c first.c"), 2);
}

TEST_F(Resume, AnEditedSourceIsSetAsideAndNotInstalled) {
  add_package(gate_is_open() + " && echo whole | cat - spare >second");
  EXPECT_EQ(cairn({"install", "long"}).status, 1);
  const fs::path stage = source().parent_path();
  write(stage / "source/spare", "an experiment");
  expect_completion(2);
  EXPECT_EQ(read_file(stage.string() + ".changed/source/spare"), "an experiment");
}

TEST_F(Resume, AfterTheWholeJobIsKilledNoFileIsTrusted) {
  add_package("./slow");
  interrupt(
      "family() { echo $1; for child in $(pgrep -P $1); do family $child; done; }\n"
      "all=$(family $pid); kill -STOP $all; kill -KILL $all");
  ASSERT_EQ(read_file(source() / "second"), "half\n");
  expect_completion(2);
}

}  // namespace
}  // namespace cairn
