#include "cli/context.hpp"

#include <cerrno>
#include <cstdio>

namespace cairn {

const Site& Context::site() {
  if (!site_) site_ = load_site(options_.site, current_environment());
  return *site_;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw system_failure("write to standard output", errno);
  }
}

void Context::print_result(const Json& fields, std::string_view text) const {
  options_.json ? print_json(fields) : print(text);
}

void print_json(const Json& fields) { print(json_text(versioned(fields))); }

std::vector<Spec> specs_from(const Strings& words) {
  Strings parts;
  for (const std::string& word : words) {
    // The shell has taken the quotes off cflags="-O2 -g"; without them -g would turn a variant off.
    const size_t value = word.find_first_not_of('=', word.find('='));
    const std::string key = word.substr(0, word.find('='));
    const bool lost_quotes = value != std::string::npos && key.find_first_of(" \t") == std::string::npos &&
                             (key.ends_with("flags") || key.ends_with("libs")) && contains(word, " ") &&
                             word[value] != '"' && word[value] != '\'';
    const char* quote = contains(word, "\"") ? "'" : "\"";
    parts.push_back(lost_quotes ? word.substr(0, value) + quote + word.substr(value) + quote : std::string(trim(word)));
  }
  return parse_specs(join(parts, " "), {"command line"});
}

}  // namespace cairn
