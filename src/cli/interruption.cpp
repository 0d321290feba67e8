#include "cli/interruption.hpp"

#include <csignal>

#include <pthread.h>
#include <unistd.h>

namespace cairn {
namespace {

constexpr int dismissal = SIGUSR2;

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, dismissal}) sigaddset(&signals, signal);
  // A blocked signal is delivered even if ignored, which would defeat nohup.
  struct sigaction hangup {};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  return signals;
}

}  // namespace

Interruption::Interruption() {
  const sigset_t signals = awaited_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::jthread([this, signals] {
    for (int signal = 0; sigwait(&signals, &signal) == 0 && signal != dismissal;) {
      // Slurm and timeout(1) may send SIGTERM twice; only a person repeats Ctrl-C.
      if (signal_.exchange(signal) == SIGINT && signal == SIGINT) _exit(exit_status());
      source_.request_stop();
    }
  });
}

Interruption::~Interruption() { pthread_kill(listener_.native_handle(), dismissal); }

}  // namespace cairn
