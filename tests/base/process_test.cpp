#include "base/process.hpp"

#include <csignal>

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace cairn {

TEST(Process, SeesOnlyTheGivenEnvironment) {
  EXPECT_EQ(output_of({.argv = {"env"}, .environment = {{"PATH", "/usr/bin"}}}), "PATH=/usr/bin\n");
}

TEST(Process, ReportsStatusAndSignal) {
  EXPECT_EQ(run({.argv = {"/bin/sh", "-c", "exit 3"}}).status, 3);
  EXPECT_EQ(run({.argv = {"/bin/sh", "-c", "kill -9 $$"}}).signal, SIGKILL);
}

TEST(Process, NamesAProgramThatCannotStart) {
  EXPECT_EQ(error_from([] { run({.argv = {"nonesuch"}}); }), "error: cannot run nonesuch: it is not on PATH");
  EXPECT_EQ(error_from([] { run({.argv = {"/nonesuch"}}); }), "error: cannot run /nonesuch: No such file or directory");
}

TEST(Process, AStopRequestEndsTheWholeGroup) {
  std::stop_source source;
  const Outcome outcome = run({.argv = {"/bin/sh", "-c", "/bin/sleep 600 & echo started; wait"},
                               .on_output = [&](std::string_view) { source.request_stop(); },
                               .stop = source.get_token()});
  EXPECT_EQ(outcome.signal, SIGTERM);
}

}  // namespace cairn
