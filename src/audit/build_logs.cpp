#include "audit/build_logs.hpp"

#include <algorithm>
#include <set>

namespace cairn {
namespace {

/// Lines of the form NAME:TYPE=VALUE.
std::vector<CMakeVariable> parse_cmake_cache(std::string_view text) {
  std::vector<CMakeVariable> entries;
  for (const std::string& line : lines_of(text)) {
    const size_t equals = line.find('=');
    const size_t colon = line.rfind(':', equals);
    if (line.starts_with('#') || line.starts_with("//") || equals == std::string::npos || colon > equals) continue;
    entries.push_back({line.substr(0, colon), line.substr(colon + 1, equals - colon - 1), line.substr(equals + 1)});
  }
  return entries;
}

/// In the form in which they are passed: -DNAME or --name.
std::set<std::string> options_said_unused(const Strings& lines) {
  std::set<std::string> options;
  const auto add_list_after = [&](const std::string& line, std::string_view marker, const std::string& lead) {
    const size_t at = line.find(marker);
    if (at == std::string::npos) return;
    for (const std::string& name : split(line.substr(at + marker.size()), ", \"")) options.insert(lead + name);
  };
  bool in_cmake_list = false;
  for (const std::string& line : lines) {
    if (in_cmake_list && line.starts_with("    ")) {
      options.insert("-D" + std::string(trim(line)));
    } else if (!trim(line).empty()) {
      in_cmake_list = contains(line, "Manually-specified variables were not used by the project");
    }
    add_list_after(line, "WARNING: unrecognized options:", "");
    add_list_after(line, "WARNING: Unknown options:", "-D");
  }
  return options;
}

}  // namespace

BuildLogs::BuildLogs(const fs::path& directory) : directory_(directory) {
  if (directory.empty()) return;
  output_ = lines_of(read_file_if_present(directory / "configure.out").value_or(""));
  cmake_cache_ = parse_cmake_cache(read_file_if_present(directory / "CMakeCache.txt").value_or(""));
}

Strings BuildLogs::autoconf_log() const {
  return directory_.empty() ? Strings() : lines_of(read_file_if_present(directory_ / "config.log").value_or(""));
}

Strings BuildLogs::ignored(const Strings& arguments) const {
  const std::set<std::string> unused = options_said_unused(output_);
  Strings options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string argument = i > 0 && arguments[i - 1] == "-D" ? "-D" + arguments[i] : arguments[i];
    const std::string option = argument.substr(0, argument.find_first_of(":="));
    if (unused.contains(option) && std::ranges::count(options, option) == 0) options.push_back(option);
  }
  return options;
}

}  // namespace cairn
