#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <optional>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "step/control.hpp"
#include "step/roles.hpp"
#include "step/stage_state.hpp"

namespace cairn {
namespace {

bool send_news(const Descriptor& link, StepMessage kind, std::string_view content) {
  const std::string message = static_cast<char>(kind) + std::string(content);
  return send(link.number(), message.data(), message.size(), MSG_NOSIGNAL) >= 0;
}

std::optional<StepRequest> next_request(const Descriptor& link) {
  const ssize_t size = recv(link.number(), nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (size <= 0) return std::nullopt;
  std::string message(size, '\0');
  recv(link.number(), message.data(), message.size(), 0);
  return StepRequest::decode(message);
}

Descriptor signals_as_file() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) sigaddset(&handled, signal);
  sigprocmask(SIG_BLOCK, &handled, nullptr);
  return Descriptor(signalfd(-1, &handled, SFD_CLOEXEC));
}

class RunningStep {
 public:
  RunningStep(const Invocation& step, const Descriptor& link, const Descriptor& signals)
      : link_(link), signals_(signals) {
    // The step writes to a pipe of ours. Were it to write to cairn, make would die of SIGPIPE before cleaning up.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("create a pipe", errno);
    output_ = Descriptor(ends[0]);
    const Descriptor writer(ends[1]);
    leader_ = fork();
    if (leader_ < 0) throw system_failure("start " + step.argv.at(0), errno);
    setpgid(leader_, 0);  // In both processes, so that the group exists whichever runs first.
    if (leader_ > 0) return;
    // A build must not reach the terminal. setsid would do, but under autogrouping it escapes the user's nice value.
    ioctl(Descriptor(::open("/dev/tty", O_RDWR | O_NOCTTY)).number(), TIOCNOTTY);
    umask(022);
    dup2(writer.number(), STDOUT_FILENO);
    dup2(writer.number(), STDERR_FILENO);
    become(step);
  }

  StepEnd wait() {
    while (!status_ && !deadline_) attend();
    // On a busy node make may need long to clean up, and killing it costs the whole build. Its children get less.
    while (deadline_ && Clock::now() < *deadline_ + (status_ ? Clock::duration() : patience) && reap(WNOHANG)) attend();
    do {
      kill(-leader_, SIGKILL);
      // Whatever left the process group becomes our child once its parent is gone.
      const std::string children = read_file_if_present("/proc/thread-self/children").value_or("");
      for (const std::string& child : split(children, " \n")) kill(std::stoi(child), SIGKILL);
    } while (reap(0));
    while (output_) relay();
    end_.status = deadline_ ? 128 + SIGTERM : *status_;
    return end_;
  }

  /// False if the step's program was killed outright, and so could not delete what it had half written.
  bool was_orderly() const { return status_ != 128 + SIGKILL; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds grace{700};
  static constexpr Clock::duration patience = std::chrono::seconds(3);

  void attend() {
    std::array<pollfd, 3> watched{
        {{output_.number(), POLLIN, 0}, {signals_.number(), POLLIN, 0}, {deadline_ ? -1 : link_.number(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), deadline_ ? 20 : -1);
    if (watched[0].revents) relay();
    if (watched[2].revents) begin_stop();
    signalfd_siginfo signal{};
    if (!watched[1].revents || ::read(signals_.number(), &signal, sizeof signal) <= 0) return;
    if (signal.ssi_signo == SIGCHLD) {
      reap(WNOHANG);
    } else {
      begin_stop();
    }
  }

  void relay() {
    std::array<char, longest_step_output> buffer;
    const ssize_t count = ::read(output_.number(), buffer.data(), buffer.size());
    if (count <= 0) {
      output_ = {};
    } else if (!send_news(link_, StepMessage::output, {buffer.data(), static_cast<size_t>(count)})) {
      begin_stop();
    }
  }

  void begin_stop() {
    if (deadline_) return;
    deadline_ = Clock::now() + grace;
    kill(-leader_, SIGTERM);
  }

  /// Collects every child that has ended, waiting for the first unless told not to. False once none is left.
  bool reap(int options) {
    int status = 0;
    rusage usage{};
    for (pid_t child = 0; (child = wait4(-1, &status, options, &usage)) != 0; options = WNOHANG) {
      if (child < 0) return false;
      end_.cpu_seconds += cpu_seconds_in(usage);
      end_.peak_memory = std::max(end_.peak_memory, static_cast<Bytes>(usage.ru_maxrss) * 1024);
      if (child == leader_) status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return true;
  }

  const Descriptor& link_;
  const Descriptor& signals_;
  Descriptor output_;
  StepEnd end_;
  pid_t leader_ = 0;
  std::optional<int> status_;
  std::optional<Clock::time_point> deadline_;
};

}  // namespace

void supervise(const Descriptor& link, const Environment& environment) {
  fcntl(link.number(), F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Descriptor signals = signals_as_file();
  bool orderly = true;
  while (const std::optional<StepRequest> request = next_request(link)) {
    Invocation step{request->argv, environment, request->directory};
    step.environment["PWD"] = request->directory;
    if (request->pooled) step.environment[Control::pool_variable] = "1";
    RunningStep running(step, link, signals);
    const StepEnd end = running.wait();
    orderly = orderly && running.was_orderly();
    send_news(link, StepMessage::end, {reinterpret_cast<const char*>(&end), sizeof end});
  }
  // Here and not in cairn, which may have been killed.
  if (orderly) record_stage_state({value_of(environment, Control::stage_variable)});
}

}  // namespace cairn
