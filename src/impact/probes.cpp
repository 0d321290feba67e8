#include "impact/probes.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

namespace cairn {
namespace {

/// The word that follows `marker`, without quotes and closing marks; empty if the line has no marker.
std::string word_after(std::string_view line, std::string_view marker) {
  const size_t at = line.find(marker);
  const Strings words = at == std::string_view::npos ? Strings() : split(line.substr(at + marker.size()), " \t\":,<>");
  return words.empty() ? "" : words.front();
}

bool is_header_name(const std::string& word) { return word.ends_with(".h") || word.ends_with(".hpp"); }

/// `question` is what stands between "checking " and the dots.
std::optional<Probe> autoconf_probe(const std::string& question, std::string_view answer) {
  const bool found = !answer.ends_with("no") && !answer.ends_with("not found");
  if (const std::string library = word_after(question, " in -l"); !library.empty()) {
    return Probe{Probe::Kind::file, "lib" + library, found};
  }
  if (const std::string library = word_after(answer, " -l");
      !library.empty() && contains(question, "library containing")) {
    return Probe{Probe::Kind::file, "lib" + library, true};
  }
  const Strings words = split(question, " ");
  if (words.size() != 2) return std::nullopt;
  if (words[1] == "presence" || words[1] == "usability") return Probe{Probe::Kind::file, words[0], found};
  return words[0] == "for" ? std::optional(Probe{Probe::Kind::file, words[1], found}) : std::nullopt;
}

std::optional<Probe> printed_probe(const std::string& line) {
  if (const size_t dots = line.find("... "); line.starts_with("checking ") && dots != std::string::npos) {
    constexpr size_t start = std::string_view("checking ").size();
    return autoconf_probe(line.substr(start, dots - start), trim(line.substr(dots)));
  }
  for (const char* marker : {"Could NOT find ", "package configuration file provided by "}) {
    if (const std::string name = word_after(line, marker); !name.empty()) return Probe{Probe::Kind::package, name};
  }
  if (const std::string name = word_after(line, "Looking for "); is_header_name(name) && line.ends_with("found")) {
    return Probe{Probe::Kind::file, name, !line.ends_with("not found")};
  }
  if (const std::string name = word_after(line, "Has header "); !name.empty()) {
    return Probe{Probe::Kind::file, name, contains(line, ": YES")};
  }
  if (const std::string name = word_after(line, "-time dependency "); contains(line, " found: ") && !name.empty()) {
    return Probe{Probe::Kind::package, name, contains(line, "found: YES")};
  }
  if (const size_t at = line.find("WARNING: "); at != std::string::npos && contains(lower(line), "not found")) {
    return Probe{Probe::Kind::warning, line.substr(line.find(' ', at) + 1)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Probe> probes_in(const BuildLogs& logs) {
  std::map<std::string, Probe> probes;
  const auto note = [&](const std::optional<Probe>& probe) {
    if (probe) probes.try_emplace(probe->subject, *probe).first->second.found |= probe->found;
  };
  for (const std::string& line : logs.output()) note(printed_probe(line));

  std::string question;
  for (const std::string& line : logs.autoconf_log()) {
    if (!line.starts_with("configure:")) continue;
    const std::string text = line.substr(line.find(' ') + 1);
    if (text.starts_with("checking ")) question = text.substr(text.find(' ') + 1);
    if (text.starts_with("result: ")) note(autoconf_probe(std::exchange(question, ""), text));
  }
  for (const CMakeVariable& entry : logs.cmake_cache()) {
    if (entry.value.ends_with("-NOTFOUND") && !entry.name.starts_with("CMAKE_"))
      note(Probe{Probe::Kind::file, entry.name});
  }

  std::vector<Probe> list;
  list.reserve(probes.size());
  for (auto& entry : probes) list.push_back(std::move(entry.second));
  return list;
}

std::set<std::string> words_in(const std::string& text) {
  std::string spaced = lower(text);
  std::ranges::replace_if(
      spaced, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::set<std::string> words;
  for (const std::string& word : split(spaced, " ")) {
    words.insert(word);
    if (word.starts_with("lib")) words.insert(word.substr(3));
  }
  return words;
}

}  // namespace cairn
