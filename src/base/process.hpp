#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

struct rusage;

namespace cairn {

using Environment = std::map<std::string, std::string>;

/// A program to start. Nothing passes through a shell.
struct Invocation {
  Strings argv;             ///< argv[0] is looked up on the PATH in `environment`.
  Environment environment;  ///< All that the child gets.
  fs::path directory;       ///< Empty for the current one.
  /// Receives the output as it comes, in place of `Outcome::output`.
  std::function<void(std::string_view)> on_output;
  std::vector<int> inherited;  ///< Descriptors that stay open in the child, under the same numbers.
  bool attached = false;       ///< Shares our standard streams and process group; nothing is captured.
  std::stop_token stop;        ///< A request sends SIGTERM to the child's process group.
};

struct Outcome {
  int status = 0;      ///< The exit status, or 128 plus the signal.
  int signal = 0;      ///< What killed it, if anything did.
  std::string output;  ///< Standard output and standard error together.
  double cpu_seconds = 0;
  Bytes peak_memory = 0;  ///< Of the largest single process.

  bool ok() const { return status == 0; }
};

/// Waits for the program. Throws only if it cannot be started. If we die, it gets SIGTERM.
Outcome run(const Invocation& invocation);

/// The output of a program that has to succeed.
std::string output_of(const Invocation& invocation);

/// Replaces this process. Only `argv`, `environment` and `directory` count.
[[noreturn]] void become(const Invocation& invocation);

/// The first executable file called `name` in a colon-separated list. A name with a slash stands for itself.
std::optional<fs::path> find_program(const std::string& name, std::string_view search_path);

/// The program that a script's `#!` line names; nothing for any other file.
std::optional<fs::path> interpreter_of(const fs::path& script);

/// From a null-terminated array of `NAME=VALUE`.
Environment environment_from(char** variables);

/// User and system time together.
double cpu_seconds_in(const rusage& usage);

/// The value of a variable, or nothing if it is unset.
std::string value_of(const Environment& environment, const std::string& name);

}  // namespace cairn
