#include "base/process.hpp"

#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {
namespace {

/// The arguments of execve, made before the fork: a child of a threaded process may not allocate.
class Executable {
 public:
  explicit Executable(const Invocation& invocation) : arguments_(invocation.argv), directory_(invocation.directory) {
    const std::string& name = arguments_.at(0);
    const auto found = find_program(name, value_of(invocation.environment, "PATH"));
    if (!found && !contains(name, "/")) throw failure("cannot run {}: it is not on PATH", name);
    program_ = contains(name, "/") ? fs::path(name) : fs::absolute(*found);
    for (const auto& [key, value] : invocation.environment) variables_.push_back(key + "=" + value);
    argv_ = pointers_to(arguments_);
    envp_ = pointers_to(variables_);
  }

  /// Returns only on failure, with errno set.
  void start() const {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    if (directory_.empty() || chdir(directory_.c_str()) == 0) execve(program_.c_str(), argv_.data(), envp_.data());
  }

 private:
  static std::vector<char*> pointers_to(Strings& strings) {
    std::vector<char*> pointers;
    for (std::string& text : strings) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
  }

  Strings arguments_;
  Strings variables_;
  fs::path directory_;
  fs::path program_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("create a pipe", errno);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
};

[[noreturn]] void start_child(const Invocation& invocation, const Executable& executable, pid_t parent, int output,
                              int complaints) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(127);
  if (!invocation.attached) {
    setpgid(0, 0);
    dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  for (const int descriptor : invocation.inherited) fcntl(descriptor, F_SETFD, 0);
  executable.start();
  const int cause = errno;
  _exit(::write(complaints, &cause, sizeof cause) > 0 ? 127 : 126);
}

void reap(pid_t child, Outcome& outcome) {
  int status = 0;
  rusage usage{};
  TEMP_FAILURE_RETRY(wait4(child, &status, 0, &usage));
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.status = outcome.signal ? 128 + outcome.signal : WEXITSTATUS(status);
  outcome.cpu_seconds = cpu_seconds_in(usage);
  outcome.peak_memory = static_cast<Bytes>(usage.ru_maxrss) * 1024;
}

}  // namespace

Outcome run(const Invocation& invocation) {
  const Executable executable(invocation);
  Pipe output;
  Pipe complaints;
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw system_failure("start " + invocation.argv[0], errno);
  if (child == 0) start_child(invocation, executable, parent, output.writer.number(), complaints.writer.number());
  output.writer = {};
  complaints.writer = {};

  Outcome outcome;
  int cause = 0;
  if (TEMP_FAILURE_RETRY(::read(complaints.reader.number(), &cause, sizeof cause)) > 0) {
    reap(child, outcome);
    throw system_failure("run " + invocation.argv[0], cause);
  }

  const auto terminate = [&] { kill(invocation.attached ? child : -child, SIGTERM); };
  try {
    // The callback is gone before the child is reaped, so it can never signal a recycled process ID.
    const std::stop_callback on_stop(invocation.stop, terminate);
    const auto capture = [&](std::string_view bytes) { outcome.output += bytes; };
    read_in_pieces(output.reader, "the output of " + invocation.argv[0],
                   invocation.on_output ? invocation.on_output : capture);
    siginfo_t ended{};
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &ended, WEXITED | WNOWAIT));
  } catch (...) {
    terminate();
    output.reader = {};
    reap(child, outcome);
    throw;
  }
  reap(child, outcome);
  return outcome;
}

std::string output_of(const Invocation& invocation) {
  Outcome outcome = run(invocation);
  if (!outcome.ok()) {
    throw failure("{} ended with status {}\n{}", shell_line(invocation.argv), outcome.status, trim(outcome.output));
  }
  return std::move(outcome.output);
}

void become(const Invocation& invocation) {
  Executable(invocation).start();
  throw system_failure("run " + invocation.argv[0], errno);
}

std::optional<fs::path> find_program(const std::string& name, std::string_view search_path) {
  for (const std::string& directory : contains(name, "/") ? Strings{""} : split(search_path, ":")) {
    const fs::path candidate = fs::path(directory) / name;
    std::error_code unreadable;
    if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, unreadable)) return candidate;
  }
  return std::nullopt;
}

std::optional<fs::path> interpreter_of(const fs::path& script) {
  std::string start(256, '\0');
  const Descriptor file(::open(script.c_str(), O_RDONLY | O_CLOEXEC));
  start.resize(std::max<ssize_t>(0, ::read(file.number(), start.data(), start.size())));
  if (!start.starts_with("#!")) return std::nullopt;
  const Strings words = split(start.substr(2, start.find('\n') - 2), " \t");
  return words.empty() ? fs::path() : fs::path(words.front());
}

Environment environment_from(char** variables) {
  Environment environment;
  for (; *variables; ++variables) {
    const std::string_view entry = *variables;
    const size_t equals = entry.find('=');
    if (equals != std::string_view::npos) environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

double cpu_seconds_in(const rusage& usage) {
  const auto seconds = [](timeval time) { return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) / 1e6; };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

std::string value_of(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

}  // namespace cairn
