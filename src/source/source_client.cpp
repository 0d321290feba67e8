#include "source/source_client.hpp"

#include "source/url.hpp"

namespace cairn {

Outcome ClientSetting::run(const Strings& argv, const Environment& more) const {
  Invocation invocation{.argv = argv, .environment = more, .stop = stop};
  invocation.environment.insert({{"LC_ALL", "C"}, {"GIT_TERMINAL_PROMPT", "0"}});
  invocation.environment.insert(environment.begin(), environment.end());
  Outcome outcome = cairn::run(invocation);
  if (stop.stop_requested()) throw failure("the download was stopped");
  return outcome;
}

std::string ClientSetting::output_of(const Strings& argv, const Environment& more) const {
  Outcome outcome = run(argv, more);
  if (!outcome.ok()) throw failure("{}", client_complaint(outcome.output));
  return std::move(outcome.output);
}

bool ClientSetting::has(const std::string& program) const {
  return find_program(program, value_of(environment, "PATH")).has_value();
}

std::string client_complaint(const std::string& output) {
  const Strings lines = split(output, "\r\n");
  for (const char* mark : {"Failed to fetch ", "E: ", "fatal: ", "does not exist", "Error", "critical"}) {
    for (const std::string& line : lines) {
      if (contains(line, mark)) return redact_urls(join(split(line, " \t"), " "));
    }
  }
  return lines.empty() ? "it failed without a message" : redact_urls(trim(lines.back()));
}

}  // namespace cairn
