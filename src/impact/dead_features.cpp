#include "impact/dead_features.hpp"

#include <algorithm>
#include <map>

#include "audit/finding.hpp"
#include "impact/probes.hpp"

namespace cairn {
namespace {

bool turns_something_off(const std::string& argument) {
  const std::string text = lower(argument);
  const std::string value = contains(text, "=") ? text.substr(text.find('=') + 1) : "";
  return text.starts_with("--without-") || contains(text, "disable") || contains(" no off false 0 ", " " + value + " ");
}

/// The last one wins, in every build system.
std::string last_argument_about(const Node& node, const std::string& topic) {
  std::string last;
  for (const std::string& argument : node.instructions.build.args) {
    if (words_in(argument.substr(0, argument.find('='))).contains(topic)) last = argument;
  }
  return last;
}

}  // namespace

std::vector<DeadFeature> dead_features_of(const Node& node, const BuildLogs& logs,
                                          const std::set<std::string>& topics) {
  std::vector<DeadFeature> dead;
  for (const std::string& option : logs.ignored(node.instructions.build.args)) {
    dead.push_back({node.name, option + " was passed, and the build system did not use it"});
  }

  std::map<std::string, Strings> missed;
  std::set<std::string> present = words_in(node.name);
  for (const Probe& probe : probes_in(logs)) {
    if (probe.kind == Probe::Kind::package && !probe.found) missed[lower(probe.subject)].push_back(probe.subject);
    for (const std::string& word : words_in(probe.subject)) {
      if (!topics.contains(word)) continue;
      if (probe.found) present.insert(word);
      if (probe.found || probe.kind == Probe::Kind::package) continue;
      missed[word].push_back(probe.kind == Probe::Kind::warning ? "\"" + probe.subject + "\"" : probe.subject);
    }
  }
  for (const auto& [topic, subjects] : missed) {
    // Where some part of a package was found, the others were only tried to tell its versions apart.
    const bool warned = std::ranges::any_of(subjects, [](const std::string& text) { return text.starts_with('"'); });
    const std::string argument = last_argument_about(node, topic);
    if ((present.contains(topic) && !warned) || (!argument.empty() && turns_something_off(argument))) continue;
    const std::string search = "its build did not find: " + first_few(subjects, 3);
    dead.push_back({node.name, argument.empty() ? fmt::format("no flag names {}, and {}", topic, search)
                                                : fmt::format("{} was passed, yet {}", argument, search)});
  }
  return dead;
}

}  // namespace cairn
