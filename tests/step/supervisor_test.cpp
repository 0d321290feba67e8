#include <gtest/gtest.h>

#include "build/supervisor_link.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

class Supervisor : public testing::Test {
 protected:
  Outcome step(const Strings& argv, const std::stop_token& stop = {}) {
    std::string output;
    const auto receive = [&](std::string_view bytes) { output += bytes; };
    Outcome outcome = link_.run({workspace_.path("home"), false, argv}, receive, stop);
    outcome.output = output;
    return outcome;
  }

  Workspace workspace_;
  SupervisorLink link_{{{cairn_program().parent_path() / "cairn-step", "supervise"}, workspace_.environment}};
};

TEST_F(Supervisor, RunsStepAfterStepInOneProcess) {
  const Outcome first = step({"sh", "-c", "echo $PPID; exit 3"});
  EXPECT_EQ(first.status, 3);
  EXPECT_EQ(step({"sh", "-c", "echo $PPID"}).output, first.output);
  EXPECT_EQ(step({"printenv", "PWD"}).output, workspace_.path("home").string() + "\n");
  EXPECT_EQ(step({"printf", "[%s]", "", "a b", "\n"}).output, "[][a b][\n]");
  EXPECT_EQ(step({"head", "-c", "1000000", "/dev/zero"}).output.size(), 1'000'000);
  EXPECT_EQ(step({"no-such-program"}).status, 127);
}

TEST_F(Supervisor, LeavesNothingOfAStepRunning) {
  const std::string stray(trim(step({"sh", "-c", "setsid sleep 100 & echo $!"}).output));
  EXPECT_FALSE(fs::exists("/proc/" + stray));
}

TEST_F(Supervisor, IsStartedAgainAfterItsDeath) {
  EXPECT_EQ(step({"sh", "-c", "kill -9 $PPID"}).status, 137);
  EXPECT_EQ(step({"echo", "again"}).output, "again\n");
}

TEST_F(Supervisor, AStoppedStepIsNoSuccess) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(step({"sleep", "100"}, stop.get_token()).status, 143);
  EXPECT_EQ(step({"true"}, stop.get_token()).status, 143);
}

}  // namespace
}  // namespace cairn
