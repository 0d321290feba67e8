#pragma once

#include <exception>
#include <string>
#include <utility>

#include <fmt/format.h>

namespace cairn {

/// Where a user wrote something. `file` may also be words such as "command line".
struct Place {
  std::string file;
  int line = 0;
  int column = 0;

  /// `file:line:column`, without the parts that are unknown.
  std::string str() const;
};

/// The values are the process's exit statuses.
enum class Fault { failed = 1, malformed = 2 };

/// The one exception type: what went wrong, where, and what to do about it.
class Error : public std::exception {
 public:
  Error(Fault fault, std::string message) : fault_(fault), message_(std::move(message)) {}

  /// Keeps a place that is already set, since the innermost one is the most exact.
  Error at(Place place) const;
  Error with_hint(std::string hint) const;
  /// Prefixes the message with what was being done.
  Error during(const std::string& activity) const;

  const char* what() const noexcept override { return message_.c_str(); }
  Fault fault() const { return fault_; }
  const Place& place() const { return place_; }
  const std::string& hint() const { return hint_; }

  /// `error: PLACE: MESSAGE`, then `hint: HINT` on a line of its own.
  std::string str() const;

 private:
  Fault fault_;
  std::string message_;
  Place place_;
  std::string hint_;
};

/// The input was understood, but what it asks for cannot be done.
template <typename... Args>
Error failure(fmt::format_string<Args...> format, Args&&... args) {
  return {Fault::failed, fmt::format(format, std::forward<Args>(args)...)};
}

/// The input could not be understood.
template <typename... Args>
Error malformed(fmt::format_string<Args...> format, Args&&... args) {
  return {Fault::malformed, fmt::format(format, std::forward<Args>(args)...)};
}

/// "cannot ACTION: REASON" for an `errno` value, with advice where the reason has a usual cure.
Error system_failure(const std::string& action, int error_number);

/// The exception that is being handled, in the form that users get.
Error current_error();

}  // namespace cairn
