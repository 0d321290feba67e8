#include "build/supervisor_link.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <sys/socket.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {

SupervisorLink::SupervisorLink(Invocation launch) : launch_(std::move(launch)) { start(); }

void SupervisorLink::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_failure("create a socket", errno);
  link_ = Descriptor(ends[0]);
  Invocation launch = launch_;
  launch.argv.push_back(std::to_string(ends[1]));
  launch.inherited = {ends[1]};
  process_ = std::async(std::launch::async, [launch = std::move(launch), far_end = Descriptor(ends[1])]() mutable {
    const Descriptor closed_with_the_process = std::move(far_end);
    return cairn::run(launch);
  });
}

Outcome SupervisorLink::run(const StepRequest& request, const OutputListener& on_output, const std::stop_token& stop) {
  if (!process_.valid()) start();
  const std::string message = request.encode();
  if (send(link_.number(), message.data(), message.size(), MSG_NOSIGNAL) < 0 && errno == EMSGSIZE) {
    throw system_failure("run " + request.argv.at(0), E2BIG);
  }
  const std::stop_callback on_stop(stop, [&] { shutdown(link_.number(), SHUT_WR); });

  std::array<char, 1 + longest_step_output> news;
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(recv(link_.number(), news.data(), news.size(), 0))) > 0;) {
    if (news[0] == static_cast<char>(StepMessage::output)) {
      on_output({&news[1], static_cast<size_t>(size) - 1});
      continue;
    }
    StepEnd end;
    std::memcpy(&end, &news[1], sizeof end);
    return {.status = end.status, .cpu_seconds = end.cpu_seconds, .peak_memory = end.peak_memory};
  }

  Outcome outcome = process_.get();
  on_output(std::exchange(outcome.output, {}));
  if (outcome.ok()) outcome.status = 128 + SIGTERM;  // It was told to stop before it heard of the step.
  return outcome;
}

}  // namespace cairn
